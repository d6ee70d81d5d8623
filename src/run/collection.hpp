#pragma once

#include "run/opened_run.hpp"

namespace biasgrid {

/// Collective: brings a run directory up to date with a job, and makes the calls that are missing.
/// Nothing is written until the job has been checked and its servers have answered. If work is left, it
/// throws.
void collect_job(const Setting& settings, RunDirectory& directory, const CollectionOptions& options,
                 Parallel& parallel);

}  // namespace biasgrid
