#pragma once

#include "cli/command.hpp"
#include "cli/opened_run.hpp"
#include "store/run_directory.hpp"

// What several commands do with their arguments.
namespace biasgrid {

/// JOB, with `--model` and `--set` applied.
Setting read_job_argument(const Arguments& arguments);

CollectionOptions read_collection_options(const Arguments& arguments);

/// The seconds of an option such as `--time-limit 3h50m`.
double read_duration(const Arguments& arguments, const std::string& name);

/// Collective: remakes a run's results, with `overrides` for this once, and prints the headline.
void reduce_and_print(const RunDirectory& directory, const std::vector<std::string>& overrides,
                      Parallel& parallel);

}  // namespace biasgrid
