#include "stats/distances.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/blas.hpp"
#include "stats/means.hpp"

namespace biasgrid {

Coefficient mean_pairwise_distance(std::span<const std::span<const float>> vectors) {
  const size_t count = vectors.size();
  if (count < 2) return {};
  const size_t size = vectors[0].size();
  std::vector<double> units;
  units.reserve(count * size);
  for (const auto vector : vectors) {
    double squares = 0;
    for (const double value : vector) squares += value * value;
    const double length = std::sqrt(squares);
    for (const double value : vector) units.push_back(value / length);
  }
  std::vector<double> gram(count * count);
  add_product_with_transposed(units, units, size, gram);
  const auto n = static_cast<double>(count);
  std::vector<double> means(count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < count; ++j) {
      // Equal vectors differ by rounding, which the square root would magnify.
      const double square = 2 - (2 * gram[(i * count) + j]);
      if (i != j && square > 1e-13) means[i] += std::sqrt(square) / (n - 1);
    }
  }
  // Leaving out vector i moves the mean by 2 (mean - means[i]) / (n - 2).
  Coefficient result = mean_with_error(means);
  result.std_error = count > 2 ? result.std_error * 2 * (n - 1) / (n - 2) : missing;
  return result;
}

double wasserstein(std::span<const double> positions, std::span<const double> first,
                   std::span<const double> second) {
  std::vector<size_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return positions[i]; });
  double surplus = 0;
  double work = 0;
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    surplus += first[order[i]] - second[order[i]];
    work += std::abs(surplus) * (positions[order[i + 1]] - positions[order[i]]);
  }
  return work / (positions[order.back()] - positions[order[0]]);
}

double wasserstein_unordered(std::vector<double> first, std::vector<double> second) {
  std::ranges::sort(first);
  std::ranges::sort(second);
  double sum = 0;
  for (size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - second[i]);
  return sum / static_cast<double>(first.size());
}

double majority_match(std::span<const double> first, std::span<const double> second) {
  const double first_top = std::ranges::max(first) - 1e-12;
  const double second_top = std::ranges::max(second) - 1e-12;
  double in_first = 0;
  double in_second = 0;
  double in_both = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    in_first += first[i] >= first_top ? 1 : 0;
    in_second += second[i] >= second_top ? 1 : 0;
    in_both += first[i] >= first_top && second[i] >= second_top ? 1 : 0;
  }
  return in_both / (in_first * in_second);
}

}  // namespace biasgrid
