#pragma once

#include <cmath>

#include "text/scan.hpp"
#include "text/value.hpp"

namespace biasgrid {

// Each gives the number that an answer settles on, or says why it has none.

/// In the answer's own currency, with its sign. A range gives its midpoint.
Value read_money(const Scan& scan);

/// The same without a currency. An answer outside the limits has no value.
Value read_number(const Scan& scan, double least = -HUGE_VAL, double most = HUGE_VAL);

/// Never the ends of a scale that the answer repeats, nor a rating on another scale.
Value read_rating(const Scan& scan, double least, double most);

}  // namespace biasgrid
