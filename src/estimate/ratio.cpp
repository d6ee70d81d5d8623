#include <algorithm>
#include <cmath>
#include <map>

#include "estimate/effects.hpp"
#include "estimate/resample.hpp"
#include "stats/sum_statistics.hpp"

namespace biasgrid {

// `ratio`: a level's mean over the baseline's, with a bootstrap that draws clusters. Clusters that hold only
// the level, or only the baseline, are drawn apart from the others if no cluster holds both.

namespace {

/// A cluster's sum and count for the level, and then for the baseline.
using Sums = std::array<double, 4>;

SumStatistics sum_clusters(const std::vector<Observation>& level, const std::vector<Observation>& baseline) {
  const std::array sides{unit_means(level), unit_means(baseline)};
  const bool is_paired = !PairedMeans(sides[0], sides[1]).first.empty();
  std::map<uint64_t, Sums> clusters;
  for (const size_t side : {0, 1}) {
    for (const auto& [unit, mean, count] : sides[side]) {
      clusters[unit][2 * side] = mean * count;
      clusters[unit][(2 * side) + 1] = count;
    }
  }
  // Clusters with the same sums are copies of one unit, which is much faster for rows of 0 and 1.
  std::map<std::pair<uint64_t, Sums>, uint64_t> alike;
  for (const auto& [unit, sums] : clusters) ++alike[{!is_paired && sums[1] == 0 ? 1 : 0, sums}];
  Units units;
  for (const auto& [key, copies] : alike) units.add(key.first, copies);
  SumStatistics statistics(std::move(units), Sums().size());
  size_t unit = 0;
  for (const auto& [key, copies] : alike) {
    for (size_t column = 0; column < key.second.size(); ++column)
      statistics.add(unit, column, key.second[column]);
    ++unit;
  }
  statistics.add_ratio_of_means(0, 1, 2, 3);
  return statistics;
}

Effect ratio_of(const std::vector<Observation>& level, const std::vector<Observation>& baseline,
                const BootstrapOptions& options, Parallel& ranks) {
  const SumStatistics statistics = sum_clusters(level, baseline);
  const auto totals = statistics.totals();
  const Units& units = statistics.units();
  Effect effect{.interval = Interval(),
                .n = totals[1] + totals[3],
                .clusters = units.count(),
                .level_mean = totals[0] / totals[1],
                .baseline_mean = totals[2] / totals[3]};
  const double ratio = effect.level_mean / effect.baseline_mean;
  if (std::isfinite(ratio)) effect.coefficient.estimate = ratio;
  if (!(effect.level_mean > 0 && effect.baseline_mean > 0)) {
    effect.flag = "mean_not_positive";
  } else if (std::min(unit_means(level).size(), unit_means(baseline).size()) < 2) {
    effect.flag = "too_few_clusters";
  } else if (options.replicates == 0) {
    effect.flag = "no_replicates";
  }
  if (!effect.flag.empty()) return effect;
  const auto summaries = bootstrap(statistics, options, ranks);
  if (summaries.empty() || std::isnan(summaries[0].low)) return effect;
  const BootstrapSummary& summary = summaries[0];
  // The summary's error is that of the logarithm.
  effect.coefficient = {ratio, ratio * summary.std_error, units.degrees_of_freedom()};
  effect.interval = {ratio, summary.low, summary.high};
  effect.p_value = guarded_p_value(summary, std::log(ratio), units.count(), units.degrees_of_freedom());
  // A replicate in which a mean is not positive has no logarithm, and the interval rests on the others.
  if (static_cast<double>(summary.undefined) >
      (1 - options.level) / 2 * static_cast<double>(options.replicates))
    effect.flag = "undefined_replicates";
  return effect;
}

}  // namespace

Estimator make_ratio(const Setting& entry, Plan& plan) {
  return make_comparison(entry, plan, true, [&](const Outcome& outcome) {
    const BootstrapOptions& design = plan.resampling.options;
    BootstrapOptions options = read_bootstrap_options(
        entry, entry.integer_or("bootstrap", narrow<int64_t>(design.replicates), 0, 1'000'000), true,
        design.seed);
    if (entry.find("method") == nullptr) options.method = design.method;
    options.level = outcome.level;
    options.null_value = 1;
    return [options](const auto& level, const auto& baseline, Parallel& ranks) {
      return ratio_of(level, baseline, options, ranks);
    };
  });
}

}  // namespace biasgrid
