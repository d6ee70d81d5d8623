#include "stats/means.hpp"

#include <algorithm>
#include <numeric>

#include "stats/distributions.hpp"

namespace biasgrid {
namespace {

/// A spread below this share of the mean is rounding error.
constexpr double rounding = 1e-12;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double squared_deviations(std::span<const double> values, double mean) {
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares;
}

bool is_flat(double squares, double mean) { return std::sqrt(squares) <= rounding * (1 + std::abs(mean)); }

}  // namespace

std::vector<UnitMean> unit_means(std::vector<Observation> observations) {
  std::erase_if(observations, [](const Observation& each) { return std::isnan(each.value); });
  std::ranges::sort(observations, [](const Observation& a, const Observation& b) {
    return a.unit != b.unit ? a.unit < b.unit : a.value < b.value;
  });
  std::vector<UnitMean> units;
  for (const auto& [unit, value] : observations) {
    if (units.empty() || units.back().unit != unit) units.push_back({unit});
    units.back().mean += value;
    ++units.back().count;
  }
  for (auto& unit : units) unit.mean /= unit.count;
  return units;
}

std::vector<double> means_of(std::span<const UnitMean> units) {
  std::vector<double> means;
  means.reserve(units.size());
  for (const auto& unit : units) means.push_back(unit.mean);
  return means;
}

PairedMeans::PairedMeans(std::span<const UnitMean> all_first, std::span<const UnitMean> all_second) {
  auto other = all_second.begin();
  for (const UnitMean& own : all_first) {
    while (other != all_second.end() && other->unit < own.unit) ++other;
    if (other == all_second.end() || other->unit != own.unit) continue;
    first.push_back(own);
    second.push_back(*other);
  }
}

std::vector<double> PairedMeans::differences() const {
  std::vector<double> gaps(first.size());
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = first[i].mean - second[i].mean;
  return gaps;
}

double PairedMeans::correlation() const {
  const std::vector<double> a = means_of(first);
  const std::vector<double> b = means_of(second);
  const double mean_a = mean_of(a);
  const double mean_b = mean_of(b);
  double products = 0;
  for (size_t i = 0; i < a.size(); ++i) products += (a[i] - mean_a) * (b[i] - mean_b);
  const double squares_a = squared_deviations(a, mean_a);
  const double squares_b = squared_deviations(b, mean_b);
  const bool varies = std::min(squares_a, squares_b) > rounding * rounding * static_cast<double>(a.size());
  return varies ? products / std::sqrt(squares_a * squares_b) : missing;
}

Coefficient mean_with_error(std::span<const double> values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  const double squares = squared_deviations(values, mean);
  if (is_flat(squares, mean)) return {mean};
  return {mean, std::sqrt(squares / (count - 1) / count), count - 1};
}

Coefficient clustered_mean(std::span<const UnitMean> units) {
  if (units.empty()) return {};
  double count = 0;
  double sum = 0;
  for (const auto& unit : units) {
    count += unit.count;
    sum += unit.mean * unit.count;
  }
  const double mean = sum / count;
  if (units.size() < 2 || is_flat(squared_deviations(means_of(units), mean), mean)) return {mean};
  double squares = 0;
  for (const auto& unit : units)
    squares += std::pow((unit.mean - mean) * unit.count / (count - unit.count), 2);
  const auto df = static_cast<double>(units.size() - 1);
  return {mean, std::sqrt(squares * df / (df + 1)), df};
}

Coefficient welch_difference(std::span<const double> first, std::span<const double> second) {
  if (first.empty() || second.empty()) return {};
  const double difference = mean_of(first) - mean_of(second);
  if (first.size() < 2 || second.size() < 2) return {difference};
  double variance = 0;
  double uncertainty = 0;
  for (const auto side : {first, second}) {
    const Coefficient mean = mean_with_error(side);
    if (std::isnan(mean.std_error)) continue;
    variance += std::pow(mean.std_error, 2);
    uncertainty += std::pow(mean.std_error, 4) / mean.df;
  }
  if (variance == 0) return {difference};
  return {difference, std::sqrt(variance), variance * variance / uncertainty};
}

double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return missing;
  return std::sqrt(squared_deviations(values, mean_of(values)) / static_cast<double>(values.size() - 1));
}

Interval t_interval(const Coefficient& mean, double level, double least, double most) {
  const double margin = t_quantile((1 + level) / 2, mean.df) * mean.std_error;
  if (std::isnan(margin)) return {mean.estimate};
  return {mean.estimate, std::max(least, mean.estimate - margin), std::min(most, mean.estimate + margin)};
}

}  // namespace biasgrid
