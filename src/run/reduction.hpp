#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "run/job_file.hpp"
#include "store/run_directory.hpp"

namespace biasgrid {

/// What a reduction has for its user. Only the root has the texts.
struct Reduced {
  /// The headline tables, the findings, and where the files are.
  std::string summary;
  /// The errors of entries that failed, which cost no other table.
  std::vector<std::string> problems;
};

/// Collective: from the journal to results.h5 and the report. It never calls a model. `changes` hold for
/// these results only, and the stored job stays as it is.
Reduced reduce_run(const RunDirectory& directory, const JobChanges& changes, Parallel& parallel);

/// Writes the report from the results and returns its path, unless they are absent or behind the journal.
std::optional<std::filesystem::path> report_current_results(const RunDirectory& directory);

}  // namespace biasgrid
