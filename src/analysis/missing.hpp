#pragma once

#include <optional>

#include "analysis/recipe.hpp"

namespace biasgrid {

/// The table `missing`: for each measure and each other outcome of an estimate, the share without a value by
/// group and reason. It warns where that could matter. Nothing if the recipe has neither measure nor
/// estimate.
std::optional<Stage> plan_missing(const Recipe& recipe, const Plan& plan);

}  // namespace biasgrid
