#include "stats/distributions.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include <array>
#include "base/missing.hpp"

namespace biasgrid {
namespace {

std::vector<size_t> ascending(std::span<const double> p_values) {
  std::vector<size_t> order;
  for (size_t i = 0; i < p_values.size(); ++i) {
    if (!std::isnan(p_values[i])) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return p_values[i]; });
  return order;
}

}  // namespace

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_quantile(double probability) {
  return probability > 0 && probability < 1 ? boost::math::quantile(boost::math::normal(), probability)
                                            : missing;
}

double t_quantile(double probability, double df) {
  // Below this the quantile overflows.
  return df >= 0.05 ? boost::math::quantile(boost::math::students_t(df), probability) : missing;
}

double two_sided_p(double t, double df) {
  if (!std::isfinite(t) || !(df > 0)) return missing;
  return 2 * boost::math::cdf(boost::math::students_t(df), -std::abs(t));
}

double quantile_of_sorted(std::span<const double> sorted, double probability) {
  if (sorted.empty() || std::isnan(probability)) return missing;
  const double position = std::clamp(probability, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const double fraction = position - static_cast<double>(below);
  if (fraction == 0 || sorted[below] == sorted[below + 1]) return sorted[below];
  return sorted[below] + (fraction * (sorted[below + 1] - sorted[below]));
}

namespace {

constexpr size_t few_values = 128;

/// Quickselect without branches on the data, which for a few values is three times as fast as `nth_element`.
double median_of_few(std::span<double> values) {
  std::array<double, few_values> higher;  // only the first `above` are used
  const bool is_even = values.size() % 2 == 0;
  size_t rank = values.size() / 2;
  // The largest value that has been set aside as too low.
  double floor = -HUGE_VAL;
  while (true) {
    const double pivot = values[values.size() / 2];
    size_t below = 0;
    size_t above = 0;
    for (const double value : values) {
      values[below] = higher[above] = value;
      below += static_cast<size_t>(value < pivot);
      above += static_cast<size_t>(value > pivot);
    }
    if (rank < below) {
      values = values.first(below);
    } else if (rank >= values.size() - above) {
      floor = pivot;
      rank -= values.size() - above;
      values = values.first(above);
      std::copy_n(higher.begin(), above, values.begin());
    } else {
      return !is_even || rank > below
                 ? pivot
                 : (pivot + (below > 0 ? std::ranges::max(values.first(below)) : floor)) / 2;
    }
  }
}

}  // namespace

double median_of(std::span<double> values) {
  if (values.empty()) return missing;
  if (values.size() <= few_values) return median_of_few(values);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<double> adjusted(p_values.size(), missing);
  const auto order = ascending(p_values);
  double largest = 0;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    largest = std::max(largest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    adjusted[order[rank]] = std::min(1.0, largest);
  }
  return adjusted;
}

std::vector<double> benjamini_hochberg(std::span<const double> p_values) {
  std::vector<double> adjusted(p_values.size(), missing);
  const auto order = ascending(p_values);
  double smallest = 1;
  for (size_t rank = order.size(); rank > 0; --rank) {
    smallest = std::min(
        smallest, p_values[order[rank - 1]] * static_cast<double>(order.size()) / static_cast<double>(rank));
    adjusted[order[rank - 1]] = smallest;
  }
  return adjusted;
}

}  // namespace biasgrid
