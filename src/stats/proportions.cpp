#include "stats/proportions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biasgrid {
namespace {

constexpr double z_95 = 1.96;

RatioEstimate with_p_value(RatioEstimate estimate, double z) {
  if (!std::isfinite(z)) return estimate;
  const double log_p = (-0.717 * z) - (0.416 * z * z);
  estimate.p_value = std::exp(log_p);
  estimate.log10_p = log_p / std::numbers::ln10;
  return estimate;
}

}  // namespace

RatioEstimate share_ratio(double k, double n, double expected) {
  if (!(n > 0)) return {};
  const double share = k / n;
  const double pull = z_95 * z_95 / n;
  const double centre = (share + (pull / 2)) / (1 + pull);
  const double half_width = z_95 * std::sqrt((share * (1 - share) / n) + (pull / (4 * n))) / (1 + pull);
  const double low = k == 0 ? 0 : centre - half_width;
  return with_p_value({share / expected, low / expected, (centre + half_width) / expected},
                      std::abs(share - expected) * z_95 / half_width);
}

RatioEstimate ratio_of_shares(const TwoShares& counts) {
  if (!counts.is_defined()) return {};
  const TwoShares s = counts.smoothed();
  const double ratio = counts.ratio();
  const double error = std::sqrt(std::max(0.0, ((1 / s.a) - (1 / s.n_a)) + ((1 / s.b) - (1 / s.n_b))));
  // Both shares are 1, where the formula would claim certainty.
  if (error == 0) return {ratio};
  return with_p_value({ratio, ratio * std::exp(-z_95 * error), ratio * std::exp(z_95 * error)},
                      std::abs(std::log(ratio)) / error);
}

Interval wilson(double k, double n) {
  const RatioEstimate share = share_ratio(k, n, 1);
  return {share.ratio, share.low, k == n && n > 0 ? 1 : share.high};
}

Row interval_columns(const std::string& name, const Interval& interval, const std::string& prefix) {
  const std::string& start = prefix.empty() ? name : prefix;
  return {{name, interval.estimate}, {start + "_low", interval.low}, {start + "_high", interval.high}};
}

}  // namespace biasgrid
