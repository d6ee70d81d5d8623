#pragma once

#include <limits>

namespace biasgrid {

/// A number that is not known. It is never 0.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

}  // namespace biasgrid
