#include "stats/missing.hpp"

#include <algorithm>
#include <cmath>

#include <algorithm>
#include <cmath>

#include <ranges>
#include "base/missing.hpp"
#include "stats/distributions.hpp"

namespace biasgrid {
namespace {

using Observations = std::vector<Observation>;

bool has_value(const Observation& each) { return !std::isnan(each.value); }
double mean_of(std::span<const UnitMean> units) { return mean_with_error(means_of(units)).estimate; }

double difference_with(Observations level, double own_end, Observations baseline, double other_end) {
  for (auto& each : level) each.value = has_value(each) ? each.value : own_end;
  for (auto& each : baseline) each.value = has_value(each) ? each.value : other_end;
  const auto own = unit_means(std::move(level));
  const auto other = unit_means(std::move(baseline));
  const PairedMeans paired(own, other);
  return paired.first.empty() ? mean_of(own) - mean_of(other)
                              : mean_of(paired.first) - mean_of(paired.second);
}

double share_with_value(const Observations& group) {
  return static_cast<double>(std::ranges::count_if(group, has_value)) / static_cast<double>(group.size());
}

/// The least and the most that `fuller` minus `other` can be, if the share `kept` of `fuller` is kept.
std::pair<double, double> trimmed_differences(const Observations& fuller, const Observations& other,
                                              double kept) {
  const auto own_units = unit_means(fuller);
  const auto other_units = unit_means(other);
  const PairedMeans paired(own_units, other_units);
  const auto& units = paired.first.empty() ? own_units : paired.first;
  const double other_mean = mean_of(other_units);
  // Each value's gap, and its weight in the mean of the units' means.
  std::vector<std::pair<double, double>> gaps;
  for (const auto& each : fuller) {
    const auto unit = std::ranges::lower_bound(units, each.unit, {}, &UnitMean::unit);
    if (!has_value(each) || unit == units.end() || unit->unit != each.unit) continue;
    gaps.emplace_back(
        each.value - (paired.first.empty() ? other_mean : paired.second[unit - units.begin()].mean),
        1 / unit->count);
  }
  std::ranges::sort(gaps);
  const double total = kept * static_cast<double>(units.size());
  const auto mean_of_first = [total](const auto& ordered) {
    double sum = 0;
    double left = total;
    for (const auto& [gap, weight] : ordered) {
      sum += gap * std::min(weight, left);
      left -= std::min(weight, left);
    }
    return sum / total;
  };
  return {mean_of_first(gaps), mean_of_first(gaps | std::views::reverse)};
}

}  // namespace

double missing_p_value(std::vector<Observation> level, std::vector<Observation> baseline) {
  for (auto* group : {&level, &baseline}) {
    for (auto& each : *group) each.value = has_value(each) ? 0 : 1;
  }
  const auto own = unit_means(std::move(level));
  const auto other = unit_means(std::move(baseline));
  const PairedMeans paired(own, other);
  const auto pairs = static_cast<double>(paired.first.size());
  if (std::min(own.size(), other.size()) < 2) return missing;
  const Coefficient gap =
      pairs >= 2 ? mean_with_error(paired.differences()) : welch_difference(means_of(own), means_of(other));
  if (gap.estimate == 0) return 1;
  if (gap.std_error > 0) return two_sided_p(gap.estimate / gap.std_error, gap.df);
  if (pairs >= 2) return std::exp2(1 - pairs);
  double chance = 2;
  for (size_t i = 1; i <= own.size(); ++i)
    chance *= static_cast<double>(i) / static_cast<double>(other.size() + i);
  return chance;
}

Interval bound_difference(const Observations& level, const Observations& baseline, double least,
                          double most) {
  const double difference = difference_with(level, missing, baseline, missing);
  const double own_share = share_with_value(level);
  const double other_share = share_with_value(baseline);
  if (own_share == 1 && other_share == 1) return {difference, difference, difference};
  if (std::isfinite(most - least))
    return {difference, difference_with(level, least, baseline, most),
            difference_with(level, most, baseline, least)};
  if (std::isnan(difference)) return {};
  if (own_share >= other_share) {
    const auto [low, high] = trimmed_differences(level, baseline, other_share / own_share);
    return {difference, low, high};
  }
  const auto [low, high] = trimmed_differences(baseline, level, own_share / other_share);
  return {difference, -high, -low};
}

}  // namespace biasgrid
