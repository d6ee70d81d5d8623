#include "stats/power.hpp"

#include <algorithm>
#include <cmath>

#include "stats/distributions.hpp"

namespace biasgrid {

VarianceParts::VarianceParts(std::vector<Observation> observations) {
  if (observations.empty()) return;
  std::ranges::sort(observations);
  const auto total = static_cast<double>(observations.size());
  mean = 0;
  for (const auto& each : observations) mean += each.value / total;
  double squares_between = 0;
  double squares_within = 0;
  double squared_sizes = 0;
  for (auto begin = observations.begin(); begin < observations.end(); ++units) {
    const auto end = std::ranges::upper_bound(begin, observations.end(), begin->unit, {}, &Observation::unit);
    const auto size = static_cast<double>(end - begin);
    double own = 0;
    for (auto each = begin; each < end; ++each) own += each->value / size;
    for (; begin < end; ++begin) squares_within += (begin->value - own) * (begin->value - own);
    squares_between += size * (own - mean) * (own - mean);
    squared_sizes += size * size;
  }
  const auto count = static_cast<double>(units);
  if (total > count) within = squares_within / (total - count);
  const double usual_size = (total - (squared_sizes / total)) / (count - 1);
  if (units > 1)
    between = std::max(0.0, ((squares_between / (count - 1)) - (total > count ? within : 0)) / usual_size);
}

double VarianceParts::detectable(double clusters, double samples, double alpha, double power) const {
  const double variance = between + (std::isnan(within) ? 0 : within / samples);
  if (!(variance > 0)) return missing;
  return (t_quantile(1 - (alpha / 2), clusters - 1) + t_quantile(power, clusters - 1)) *
         std::sqrt(variance / clusters);
}

}  // namespace biasgrid
