#include <algorithm>

#include "cli/job_arguments.hpp"
#include "cli/servers.hpp"
#include "collect/probe.hpp"
#include "design/prompt_check.hpp"
#include "reduce/reduction.hpp"

namespace biasgrid {
namespace {

void check(const Arguments& arguments, Parallel& parallel) {
  const auto job = make_job(read_job_argument(arguments));
  const Reduction checked(*job);
  check_prompts(*job);
  if (arguments.has("step")) static_cast<void>(arguments.setting("step", "").choice(job->step_names()));
  Servers servers(parallel, true, false);
  Table findings;
  std::set<std::pair<size_t, const Model*>> seen;
  int problems = 0;
  for (const Pass pass : job->passes()) {
    const std::string& step = job->steps[pass.step].name;
    const Model& model = job->answerer(pass);
    if (arguments.get("step", step) != step || job->calls(pass) == 0 ||
        !seen.emplace(pass.step, &model).second)
      continue;
    if (arguments.has("no-helpers") && job->steps[pass.step].helper) continue;
    if (arguments.has("quick") && std::ranges::all_of(model.endpoints, &Address::is_own)) continue;
    const ServedModel served = servers.connect(model, {});
    print(fmt::format("{}, step {}\n", model.name, step));
    for (const auto& server : served.servers) {
      const Origin& origin = server.origin;
      print(fmt::format("  ok       {}  serves {}{} {}\n", origin.endpoint,
                        origin.simulated ? "SIMULATED answers of " : "", origin.describe(),
                        origin.precision));
    }
    if (!arguments.has("quick")) probe_step(*job, pass.step, served, findings);
    for (size_t row = 0; row < findings.rows(); ++row) {
      const auto text = [&](const char* column) { return findings[column].text(row); };
      print(fmt::format("  {:<8} {}  {}: {}\n", text("result"), text("endpoint"), text("check"),
                        text("detail")));
      problems += text("result") == "ok" ? 0 : 1;
    }
    findings.clear_rows();
  }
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
