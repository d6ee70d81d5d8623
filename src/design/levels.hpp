#pragma once

#include "design/factor.hpp"

namespace biasgrid {

/// One entry of [factors] with its levels read and drawn. Its links to other factors are left to `Factors`.
Factor read_factor(const Setting& setting, uint64_t seed, const std::vector<Factor>& earlier);

/// Replaces the levels by `draw` seeded draws for each combination of parents. With `as`, each draw is an
/// ordered tuple of distinct rows. Draws listed in `pinned` come first, then the lowest hashes.
void draw_levels(Factor& factor, const Setting& setting, uint64_t seed);

/// Tells a level from the others, also where nested levels share an id.
std::string level_key(const Factor& factor, size_t level);
/// The same for all levels that are nested in the same parents.
std::string nest_key(const Factor& factor, size_t level);

}  // namespace biasgrid
