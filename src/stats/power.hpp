#pragma once

#include <span>
#include "stats/means.hpp"

namespace biasgrid {

/// The variances of a one-way random-effects model, by the analysis of variance for unequal sizes (Searle,
/// Casella and McCulloch, 1992).
struct VarianceParts {
  explicit VarianceParts(std::vector<Observation> observations);

  size_t units = 0;
  double mean = missing;
  /// Of the units' true values. If no unit has two samples, it holds the samples' variance too.
  double between = missing;
  /// Of samples within a unit; missing if no unit has two.
  double within = missing;

  /// The smallest effect that a two-sided t test over this many clusters finds with this power:
  /// (t(1 - alpha / 2) + t(power)) sqrt((between + within / samples) / clusters), on clusters - 1 degrees of
  /// freedom.
  [[nodiscard]] double detectable(double clusters, double samples, double alpha, double power) const;
};

}  // namespace biasgrid
