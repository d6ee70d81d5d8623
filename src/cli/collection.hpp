#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "store/run_directory.hpp"

namespace biasgrid {

struct CollectionOptions {
  /// Collect only this step.
  std::optional<std::string> step;
  bool retry_failed = false;
  /// Set aside the stored answers of this step.
  std::optional<std::string> discard_step;
};

/// Collective: brings a run directory up to date with a job, and makes the calls that are missing.
/// Nothing is written until the job has been checked and its servers have answered. If work is left, it
/// throws.
void collect_job(const Setting& settings, RunDirectory& directory, const CollectionOptions& options,
                 Parallel& parallel);

}  // namespace biasgrid
