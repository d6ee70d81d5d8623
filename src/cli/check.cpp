#include "run/check.hpp"
#include "cli/job_arguments.hpp"

namespace biasgrid {
namespace {

void check(const Arguments& arguments, Parallel& parallel) {
  const auto job = make_checked_job(read_job_argument(arguments));
  CheckOptions options{.with_helpers = !arguments.has("no-helpers"), .is_quick = arguments.has("quick")};
  if (arguments.has("step"))
    options.step = job->steps[arguments.setting("step", "").choice(job->step_names())].name;
  const int problems = check_endpoints(*job, options, parallel, print);
  if (problems > 0) fail("the check found {} problem{}", problems, problems == 1 ? "" : "s");
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary =
              "Try a job's endpoints with a few of its prompts, and store nothing.\nIt finds a wrong model, "
              "low option mass, ignored seeds, replicas that disagree and a prompt too long.",
          .positionals = {"JOB"},
          .options = {model_option,
                      set_option,
                      step_option,
                      {"no-helpers", "", "only the models under test"},
                      {"quick", "", "only ask each remote endpoint what it serves"}},
          .example = "biasgrid check my-study/job.toml --model big=http://gpu1:8000/v1,http://gpu2:8000/v1",
          .run = check};
}

}  // namespace biasgrid
