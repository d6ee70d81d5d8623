#pragma once

#include "analysis/recipe.hpp"
#include "store/presentation.hpp"

namespace biasgrid {

/// What a recipe makes of a run. Only the root has it, but for the problems.
struct Analysis {
  /// Those to store, `completeness` and `examples` among them.
  Tables tables;
  Presentation presentation;
  Names warnings;
  /// The errors of entries that failed, which cost no other table.
  Names problems;
};

/// Collective. `warnings` are those of the run itself, for the report.
Analysis execute(const Recipe& recipe, Measured& measured, Names warnings);

}  // namespace biasgrid
