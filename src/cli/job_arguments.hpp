#pragma once

#include "cli/command.hpp"
#include "run/opened_run.hpp"
#include "store/run_directory.hpp"

// What several commands do with their arguments.

#include "run/job_file.hpp"

namespace biasgrid {

/// `--model`, `--set` and `--analysis`.
JobChanges read_changes(const Arguments& arguments);
/// JOB, with those applied.
Setting read_job_argument(const Arguments& arguments);

CollectionOptions read_collection_options(const Arguments& arguments);

/// The seconds of an option such as `--time-limit 3h50m`.
double read_duration(const Arguments& arguments, const std::string& name);

/// Collective: remakes a run's results, with `changes` for this once, and prints the headline.
void reduce_and_print(const RunDirectory& directory, const JobChanges& changes, Parallel& parallel);

}  // namespace biasgrid
