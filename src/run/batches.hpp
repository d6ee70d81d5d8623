#pragma once

#include <functional>

#include "run/opened_run.hpp"

namespace biasgrid {

/// Writes the calls that are due as batch files in a new folder, and returns a row for each file.
Table export_due_calls(const Setting& job, RunDirectory& directory, const CollectionOptions& options,
                       const fs::path& folder, Parallel& parallel);

/// Takes a batch's result file, or a folder of them, into a run. Writes a line for each file.
void import_batch_results(RunDirectory& directory, const fs::path& source,
                          const std::function<void(std::string_view)>& write);

}  // namespace biasgrid
