#pragma once

#include <span>
#include <vector>

#include <vector>

#include "stats/means.hpp"

namespace biasgrid {

// Whether two groups lack values equally often, and how far the lacking ones could move their difference.

/// Each observation is 1 if the answer has no value and otherwise 0. The test is that of `difference`: paired
/// by unit where units hold both groups, else Welch's. Where nothing varies, it is the chance of so clean a
/// split.
double missing_p_value(std::vector<Observation> level, std::vector<Observation> baseline);

struct KnownValues {
  std::vector<double> values;
  /// With those that are missing.
  double total = 0;
};

/// The difference of the groups' means and its bounds. With a finite range, missing values are put at its
/// ends (Manski, 1990). Otherwise the group that answers more often is trimmed from either end until the
/// shares are equal (Lee, 2009), which assumes that whoever is answered in the other group would be answered
/// in this one.
Interval bound_difference(KnownValues level, KnownValues baseline, double least, double most);

}  // namespace biasgrid
