#include "cli/job_arguments.hpp"

#include "base/strings.hpp"
#include "run/reduction.hpp"

namespace biasgrid {

JobChanges read_changes(const Arguments& arguments) {
  JobChanges changes{arguments.all("model"), arguments.all("set")};
  if (arguments.has("analysis")) changes.analysis = arguments["analysis"];
  return changes;
}

Setting read_job_argument(const Arguments& arguments) {
  return read_job_file(arguments["JOB"], read_changes(arguments));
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

void reduce_and_print(const RunDirectory& directory, const JobChanges& changes, Parallel& parallel) {
  const Reduced reduced = reduce_run(directory, changes, parallel);
  parallel.on_root([&] {
    print(reduced.summary);
    if (!reduced.problems.empty())
      fail("{}\nThe other tables are in {}", join(reduced.problems, "\n"), directory.results_file().string());
  });
}

}  // namespace biasgrid
