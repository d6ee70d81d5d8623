#pragma once

#include <cstdint>

#include <array>
#include <span>
#include <vector>

namespace biasgrid {

/// Tests many items at once, each of which is a member of some pairs. An item's score is the sum of its
/// pairs' values over the root of their number, and the values are permuted among the pairs.
struct ItemTest {
  double score = 0;
  double p_value = 0;
  /// Against the largest score of each permutation (Westfall and Young, 1993), since the top scores among
  /// many items arise by chance.
  double p_adjusted = 0;
};

/// One for each of `items`. Without rounds the p-values are missing.
std::vector<ItemTest> test_items(size_t items, std::span<const std::array<uint32_t, 2>> pairs,
                                 std::vector<double> values, size_t rounds, uint64_t seed);

}  // namespace biasgrid
