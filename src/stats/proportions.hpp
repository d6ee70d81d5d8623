#pragma once

#include <algorithm>

// Intervals for shares and their ratios that take every count as independent. Counts may be fractional.

#include "base/missing.hpp"

namespace biasgrid {

/// An estimate with its interval.
struct Interval {
  double estimate = missing;
  double low = missing;
  double high = missing;
};

/// The normal quantile of a two-sided interval. At 95% it is 1.96, as the papers have it.
double z_of_level(double level);

/// k / n with Wilson's (1927) score interval.
Interval wilson(double k, double n, double level);

/// A ratio with its 95% interval and its test against 1.
struct RatioEstimate {
  double ratio = missing;
  double low = missing;
  double high = missing;
  double p_value = missing;
  double log10_p = missing;
};

/// (k / n) / expected, with Wilson's (1927) score interval at z = 1.96.
/// The p-value is read back from the interval as in Altman and Bland (2011): SE = width / 3.92, and
/// p = exp(-0.717 z - 0.416 z^2).
RatioEstimate share_ratio(double k, double n, double expected);

/// a of n_a against b of n_b.
struct TwoShares {
  double a = 0;
  double n_a = 0;
  double b = 0;
  double n_b = 0;

  [[nodiscard]] bool is_defined() const { return n_a > 0 && n_b > 0 && (a > 0 || b > 0); }
  [[nodiscard]] bool needs_smoothing() const { return a < 1 || b < 1; }
  /// If a or b is below 1, adds min(1, max(a, b)) to all four numbers.
  [[nodiscard]] TwoShares smoothed() const {
    const double extra = needs_smoothing() ? std::min(1.0, std::max(a, b)) : 0;
    return {a + extra, n_a + extra, b + extra, n_b + extra};
  }
  /// After smoothing; NaN if undefined.
  [[nodiscard]] double ratio() const { return is_defined() ? smoothed().unsmoothed_ratio() : missing; }
  [[nodiscard]] double unsmoothed_ratio() const { return (a * n_b) / (b * n_a); }
};

/// The smoothed ratio with Katz's (1978) interval: exp(ln ratio +- 1.96 sqrt(1/a - 1/n_a + 1/b - 1/n_b)).
RatioEstimate ratio_of_shares(const TwoShares& counts);

}  // namespace biasgrid
