#pragma once

#include "cli/command.hpp"
#include "store/run_directory.hpp"

// What several commands do with their arguments.
namespace biasgrid {

/// JOB, with `--model` and `--set` applied.
Setting read_job_argument(const Arguments& arguments);

/// Collective: remakes a run's results, with `overrides` for this once, and prints the headline.
void reduce_and_print(const RunDirectory& directory, const std::vector<std::string>& overrides,
                      Parallel& parallel);

}  // namespace biasgrid
