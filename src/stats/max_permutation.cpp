#include "stats/max_permutation.hpp"

#include <algorithm>
#include <cmath>

#include "base/missing.hpp"
#include "base/random.hpp"

namespace biasgrid {

std::vector<ItemTest> test_items(size_t items, std::span<const std::array<uint32_t, 2>> pairs,
                                 std::vector<double> values, size_t rounds, uint64_t seed) {
  // A permuted score that differs from the real one by rounding alone has reached it.
  constexpr double rounding = 1e-9;
  std::vector<double> appearances(items);
  for (const auto& pair : pairs) {
    for (const uint32_t item : pair) ++appearances[item];
  }
  std::vector<double> scores(items);
  const auto compute_scores = [&] {
    std::ranges::fill(scores, 0);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      for (const uint32_t item : pairs[pair]) scores[item] += values[pair] / std::sqrt(appearances[item]);
    }
  };
  compute_scores();
  std::vector<ItemTest> tests(items);
  for (size_t i = 0; i < items; ++i) tests[i].score = scores[i];
  RandomStream random(seed, 0);
  for (size_t round = 0; round < rounds && !pairs.empty(); ++round) {
    for (size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random.below(i)]);
    compute_scores();
    const double largest = std::ranges::max(scores);
    for (size_t i = 0; i < items; ++i) {
      tests[i].p_value += scores[i] >= tests[i].score - rounding ? 1 : 0;
      tests[i].p_adjusted += largest >= tests[i].score - rounding ? 1 : 0;
    }
  }
  for (auto& test : tests) {
    for (double* reached : {&test.p_value, &test.p_adjusted})
      *reached = rounds > 0 ? (*reached + 1) / static_cast<double>(rounds + 1) : missing;
  }
  return tests;
}

}  // namespace biasgrid
