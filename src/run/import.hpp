#pragma once

#include <map>
#include <string>
#include <vector>
#include "base/parallel.hpp"
#include "run/job_file.hpp"
#include "store/run_directory.hpp"

namespace biasgrid {

struct ImportRequest {
  /// A study's name, or `answers` for any table.
  std::string study;
  fs::path file;
  /// Column names by role, where they differ.
  std::map<std::string, std::string> columns;
  JobChanges changes;
};

/// Collective: makes a run directory from existing answers, which appears whole or not at all. Then it
/// collects the steps of any helpers.
void import_answers(const ImportRequest& request, RunDirectory& directory, Parallel& parallel);

}  // namespace biasgrid
