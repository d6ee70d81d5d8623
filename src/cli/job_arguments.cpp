#include "cli/job_arguments.hpp"

#include "base/strings.hpp"
#include "design/toml.hpp"
#include "reduce/reduction.hpp"
#include "report/report.hpp"
#include "store/resume.hpp"

namespace biasgrid {

Setting read_job_argument(const Arguments& arguments) {
  const fs::path path = arguments["JOB"];
  std::error_code ignored;
  Setting settings = read_toml(is_directory(path, ignored) ? path / "job.toml" : path);
  replace_models(settings, arguments.all("model"));
  for (const auto& assignment : arguments.all("set")) apply_override(settings, assignment);
  return settings;
}

double read_duration(const Arguments& arguments, const std::string& name) {
  const auto seconds = parse_duration(arguments[name]);
  if (!seconds) bad_input("--{} {}: expected a duration such as 90s, 45m or 3h50m", name, arguments[name]);
  return *seconds;
}

CollectionOptions read_collection_options(const Arguments& arguments) {
  CollectionOptions options{.selection = {.retry_failed = arguments.has("retry-failed")}};
  if (arguments.has("discard-step")) options.discard_step = arguments["discard-step"];
  if (arguments.has("step")) options.step = arguments["step"];
  if (arguments.has("lease-timeout")) options.lease_timeout = read_duration(arguments, "lease-timeout");
  const std::string pilot = arguments.get("pilot", "100%");
  const bool in_percent = pilot.ends_with('%');
  options.selection.share =
      parse_number(pilot.substr(0, pilot.size() - (in_percent ? 1 : 0))).value_or(0) / (in_percent ? 100 : 1);
  if (options.selection.share <= 0 || options.selection.share > 1 || pilot == "1")
    bad_input("--pilot {}: expected a share such as 2% or 0.02", pilot);
  return options;
}

void reduce_and_print(const RunDirectory& directory, const std::vector<std::string>& overrides,
                      Parallel& parallel) {
  std::unique_ptr<Job> job;
  std::optional<Reduction> reduction;
  parallel.together([&] {
    Setting settings = directory.read_job();
    for (const auto& assignment : overrides) apply_override(settings, assignment);
    job = make_job(std::move(settings));
    reduction.emplace(*job);
    if (!overrides.empty() && parallel.is_root())
      check_resumable(Job(directory.read_job()), *job, directory.journal());
  });
  const Reduction::Outcome outcome = reduction->run(directory, parallel);
  parallel.together([&] {
    if (!parallel.is_root()) return;
    print(outcome.headline);
    print("Report: " + report::write_report(directory.results_file(), directory.path()).string() + "\n");
    if (!outcome.problems.empty())
      fail("{}\nThe other tables are in {}", join(outcome.problems, "\n"), directory.results_file().string());
  });
}

}  // namespace biasgrid
