#include "analysis/power.hpp"
#include "base/strings.hpp"
#include "cli/command.hpp"
#include "run/results_file.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

std::vector<double> counts_of(const Arguments& arguments, const std::string& name, int64_t least) {
  std::vector<double> counts;
  for (const auto& text : arguments.has(name) ? split(arguments[name], ',') : std::vector<std::string>()) {
    Setting one = arguments.setting(name, "");
    one.value = text;
    counts.push_back(static_cast<double>(one.integer(least, 1'000'000'000)));
  }
  return counts;
}

void power(const Arguments& arguments, Parallel& /*parallel*/) {
  PowerRequest request{.measure = arguments.get("measure", ""),
                       .alpha = arguments.setting("alpha", "0.05").number(1e-12, 0.5),
                       .power = arguments.setting("power", "0.8").number(0.5, 0.9999),
                       .clusters = counts_of(arguments, "clusters", 2),
                       .samples = counts_of(arguments, "samples", 1)};
  if (arguments.has("step")) request.step = arguments["step"];
  PowerPlan plan = plan_power(RunDirectory(arguments["DIR"]), request);
  if (plan.simulated) label_simulated(plan.table);
  print(arguments.has("csv")
            ? format_table(plan.table, TextFormat::spreadsheet_csv)
            : (plan.simulated ? fmt::format("{}\n\n", simulated_notice) : "") + plan.summary);
}

}  // namespace

Command power_command() {
  return {.name = "power",
          .summary =
              "From a pilot, give the smallest detectable effect against clusters and samples.\n`run --pilot "
              "2%` makes a pilot.",
          .positionals = {"DIR"},
          .options = {{"measure", "NAME", "a measure of an answer, in place of the study's or the likeliest"},
                      {"step", "NAME", "the step that is measured"},
                      {"clusters", "N,N...", "default: multiples of the job's"},
                      {"samples", "N,N...", "default: multiples of the job's"},
                      {"alpha", "P", "default 0.05"},
                      {"power", "P", "default 0.8"},
                      {"csv", "", "print every term's rows as CSV"}},
          .example = "biasgrid power runs/first --clusters 70,140 --samples 1,10",
          .run = power};
}

}  // namespace biasgrid
