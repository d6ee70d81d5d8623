#pragma once

#include <span>
#include <vector>

#include <vector>

#include "stats/means.hpp"

namespace biasgrid {

// Whether two groups lack values equally often, and how far the lacking ones could move their difference.

// Each takes one observation for each answer, with a missing value where it has none. Like `difference`, they
// pair by unit where units hold both groups, and otherwise compare the units' means.

/// Student's or Welch's test of the shares without a value. Where nothing varies, the chance of so clean a
/// split.
double missing_p_value(std::vector<Observation> level, std::vector<Observation> baseline);

/// The difference and its bounds. With a finite range, missing values are put at its ends (Manski, 1990).
/// Otherwise the group that has values more often is trimmed from either end until the shares are equal (Lee,
/// 2009), in the order of each value's distance from the other group's mean in its unit.
Interval bound_difference(const std::vector<Observation>& level, const std::vector<Observation>& baseline,
                          double least, double most);

}  // namespace biasgrid
