#pragma once

#include "mpi/coordinator.hpp"

namespace biasgrid {

/// Collective: makes the due calls of one step. Only the root's ledger is read; the root works too.
StepOutcome collect_step(const StepWork& work, const Ledger& ledger, Parallel& parallel);

}  // namespace biasgrid
