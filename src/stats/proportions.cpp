#include "stats/proportions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include "stats/distributions.hpp"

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

struct Score {
  double centre;
  double half_width;
};

Score score_interval(double k, double n, double z) {
  const double share = k / n;
  const double pull = z * z / n;
  return {(share + (pull / 2)) / (1 + pull),
          z * std::sqrt((share * (1 - share) / n) + (pull / (4 * n))) / (1 + pull)};
}

}  // namespace

double z_of_level(double level) { return level == 0.95 ? z_95 : normal_quantile((1 + level) / 2); }

RatioEstimate share_ratio(double k, double n, double expected) {
  if (!(n > 0)) return {};
  const auto [centre, half_width] = score_interval(k, n, z_95);
  const double low = k == 0 ? 0 : centre - half_width;
  return with_p_value({k / n / expected, low / expected, (centre + half_width) / expected},
                      std::abs((k / n) - expected) * z_95 / half_width);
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

Interval wilson(double k, double n, double level) {
  if (!(n > 0)) return {};
  const auto [centre, half_width] = score_interval(k, n, z_of_level(level));
  return {k / n, k == 0 ? 0 : centre - half_width, k == n ? 1 : centre + half_width};
}

}  // namespace biasgrid
