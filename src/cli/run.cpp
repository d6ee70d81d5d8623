#include "base/stop.hpp"
#include "base/strings.hpp"
#include "cli/job_arguments.hpp"
#include "run/collection.hpp"

namespace biasgrid {
namespace {

void run(const Arguments& arguments, Parallel& parallel) {
  Setting settings;
  CollectionOptions options;
  parallel.together([&] {
    settings = read_job_argument(arguments);
    options = read_collection_options(arguments);
    if (arguments.has("time-limit")) set_time_limit(read_duration(arguments, "time-limit"));
  });
  RunDirectory directory(arguments["out"]);
  collect_job(settings, directory, options, parallel);
  if (!arguments.has("no-reduce")) reduce_and_print(directory, {}, parallel);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary =
          "Collect what is missing, reduce, and print the headline.\n"
          "The same command resumes, on any number of ranks.",
      .positionals = {"JOB"},
      .options = {{"out", "DIR", "the run directory", Option::Use::required},
                  model_option,
                  analysis_option,
                  set_option,
                  step_option,
                  pilot_option,
                  {"time-limit", "DURATION", "stop cleanly after this long, such as 3h50m"},
                  retry_option,
                  {"lease-timeout", "DURATION", "a rank's silence until its calls go to others; default 30s"},
                  {"discard-step", "NAME",
                   "set aside this step's stored answers, so that it can change or go; give it once"},
                  {"no-reduce", "", "only collect, and leave the rest to `reduce`"}},
      .example =
          "mpirun -n 4 biasgrid run my-study/job.toml --out runs/first --model small=grpc://gpu1:50051",
      .uses_ranks = true,
      .run = run};
}

}  // namespace biasgrid
