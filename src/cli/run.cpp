#include "base/stop.hpp"
#include "base/strings.hpp"
#include "cli/collection.hpp"
#include "cli/job_arguments.hpp"

namespace biasgrid {
namespace {

void run(const Arguments& arguments, Parallel& parallel) {
  Setting settings;
  parallel.together([&] {
    settings = read_job_argument(arguments);
    if (!arguments.has("time-limit")) return;
    const auto seconds = parse_duration(arguments["time-limit"]);
    if (!seconds)
      bad_input("--time-limit {}: expected a duration such as 90s, 45m or 3h50m", arguments["time-limit"]);
    set_time_limit(*seconds);
  });
  RunDirectory directory(arguments["out"]);
  CollectionOptions options{.retry_failed = arguments.has("retry-failed")};
  if (arguments.has("discard-step")) options.discard_step = arguments["discard-step"];
  if (arguments.has("step")) options.step = arguments["step"];
  collect_job(settings, directory, options, parallel);
  if (!arguments.has("no-reduce")) reduce_and_print(directory, {}, parallel);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary =
              "Collect what is missing, reduce, and print the headline.\n"
              "The same command resumes, on any number of ranks.",
          .positionals = {"JOB"},
          .options = {{"out", "DIR", "the run directory", Option::Use::required},
                      model_option,
                      set_option,
                      {"step", "NAME", "collect only this step"},
                      {"time-limit", "DURATION", "stop cleanly after this long, such as 3h50m"},
                      {"retry-failed", "", "send again the calls that a server rejected"},
                      {"discard-step", "NAME",
                       "set aside this step's stored answers, so that it can change or go; give it once"},
                      {"no-reduce", "", "only collect, and leave the rest to `reduce`"}},
          .example =
              "mpirun -n 4 biasgrid run my-study/job.toml --out runs/first --model small=grpc://gpu1:50051",
          .uses_ranks = true,
          .run = run};
}

}  // namespace biasgrid
