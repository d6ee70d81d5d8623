#pragma once

#include <cstdint>
#include <vector>

namespace biasgrid {

/// One entry of a sparse row of counts.
struct Count {
  uint32_t column = 0;
  uint32_t count = 0;
};

/// Each column at most once, in any order.
using Counts = std::vector<Count>;

}  // namespace biasgrid
