#pragma once

#include <functional>

#include "stats/analysis.hpp"
#include "store/stored_run.hpp"

namespace biasgrid {

// Studies that need a whole stratum's answers at once.

/// The calls of one model that agree in some variables. They come in a seeded order that does not depend on
/// the order of the job's tables, so any first part is a random sample.
struct Stratum {
  size_t model = 0;
  std::vector<uint64_t> indices;
  std::vector<Cell> cells;
  /// By step, one for each cell. A call that is not stored has a failed answer.
  std::vector<std::span<const Answer>> answers;
};

/// Collective: ranks share out the strata, and the root gets their tables one under another, each row after
/// `model` and the variables. A cell is in a stratum if any step has an answer for it.
Tables reduce_strata(const StoredRun& run, const std::vector<ShownVariable>& variables,
                     const std::function<Tables(const Stratum&)>& analyze);

}  // namespace biasgrid
