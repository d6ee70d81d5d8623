#include "stats/missing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/missing.hpp"
#include "stats/distributions.hpp"

namespace biasgrid {
namespace {

double sum_of(const KnownValues& group) {
  return std::accumulate(group.values.begin(), group.values.end(), 0.0);
}
double count_of(const KnownValues& group) { return static_cast<double>(group.values.size()); }

/// The mean of the lowest and of the highest `kept` values, of which the last may count in part.
std::pair<double, double> trimmed_means(const std::vector<double>& sorted, double kept) {
  std::pair<double, double> sums;
  for (size_t i = 0; i < sorted.size() && static_cast<double>(i) < kept; ++i) {
    const double weight = std::min(1.0, kept - static_cast<double>(i));
    sums.first += weight * sorted[i];
    sums.second += weight * sorted[sorted.size() - 1 - i];
  }
  return {sums.first / kept, sums.second / kept};
}

}  // namespace

double missing_p_value(std::vector<Observation> level, std::vector<Observation> baseline) {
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

Interval bound_difference(KnownValues level, KnownValues baseline, double least, double most) {
  std::ranges::sort(level.values);
  std::ranges::sort(baseline.values);
  const double difference = (sum_of(level) / count_of(level)) - (sum_of(baseline) / count_of(baseline));
  if (std::isfinite(least) && std::isfinite(most)) {
    const auto mean_with = [](const KnownValues& group, double end) {
      return (sum_of(group) + ((group.total - count_of(group)) * end)) / group.total;
    };
    return {difference, mean_with(level, least) - mean_with(baseline, most),
            mean_with(level, most) - mean_with(baseline, least)};
  }
  const double share = std::min(count_of(level) / level.total, count_of(baseline) / baseline.total);
  const auto [own_low, own_high] = trimmed_means(level.values, share * level.total);
  const auto [other_low, other_high] = trimmed_means(baseline.values, share * baseline.total);
  return {difference, own_low - other_high, own_high - other_low};
}

}  // namespace biasgrid
