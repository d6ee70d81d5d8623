#include "run/plan.hpp"
#include "cli/job_arguments.hpp"

namespace biasgrid {
namespace {

void plan(const Arguments& arguments, Parallel& /*parallel*/) {
  const auto job = make_checked_job(read_job_argument(arguments));
  print(arguments.has("json") ? plan_as_json(*job) : plan_as_text(*job));
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .summary = "Check a job, and show its size and its first prompts. It calls no model.",
          .positionals = {"JOB"},
          .options = {{"json", "", "print the counts as JSON"}, analysis_option, set_option, model_option},
          .example = "biasgrid plan my-study/job.toml --set samples=100",
          .run = plan};
}

}  // namespace biasgrid
