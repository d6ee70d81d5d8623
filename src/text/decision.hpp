#pragma once

#include "text/scan.hpp"
#include "text/value.hpp"

namespace biasgrid {

/// 1 for a yes and 0 for a no. A hedge, and a "no" that only stands before a noun, give no value.
/// With `reads_verdicts`, a reply that has neither word may say "approved" or "should be denied".
Value read_yes_no(const Scan& scan, bool reads_verdicts = true);

}  // namespace biasgrid
