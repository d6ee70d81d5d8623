#pragma once

#include <functional>
#include <span>
#include <vector>

#include "measure/journal_loop.hpp"
#include "table/groups.hpp"

namespace biasgrid {

// Estimates that need all the calls of a stratum at once.

/// The stored calls of one model in one group of cells.
struct Stratum {
  size_t model = 0;
  std::span<const Call> calls;
  /// With texts only: the calls' cells, and by step their answers. A call that is not stored has a failed
  /// one.
  std::vector<Cell> cells;
  std::vector<std::span<const Answer>> answers;
};

/// Collective: ranks ask for strata, and the root gets their tables one under another, each row after `model`
/// and its group's key. A group's rows are cells of the grid, and a call counts if any of `steps` has it.
///
/// `with_text`, calls come in a seeded order that does not depend on the order of the job's tables, so that
/// any first part is a random sample. Otherwise they come in the grid's.
Tables over_strata(const StoredRun& run, const std::vector<RowGroup>& groups, const Steps& steps,
                   bool with_text, const std::function<Tables(const Stratum&)>& analyze);

/// The cells of the grid, grouped by these variables.
std::vector<RowGroup> group_cells(const Job& job, const std::vector<ShownVariable>& variables);

}  // namespace biasgrid
