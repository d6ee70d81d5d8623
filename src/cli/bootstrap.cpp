#include "cli/analysis_arguments.hpp"
#include "run/table_files.hpp"

namespace biasgrid {
namespace {

void bootstrap(const Arguments& arguments, Parallel& parallel) {
  Setting settings;
  parallel.together([&] { settings = as_settings(arguments); });
  write_analysis(bootstrap_file(settings, parallel), arguments, parallel);
}

}  // namespace

Command bootstrap_command() {
  return {.name = "bootstrap",
          .summary = "Give an interval for a mean, median or ratio in any table.",
          .positionals = {"FILE"},
          .options = statistic_options() + OptionList{{"replicates", "N", "default 10000"}} +
                     interval_options() + table_options(),
          .example = "biasgrid bootstrap answers.csv --mean correct --cluster question --by model",
          .uses_ranks = true,
          .run = bootstrap};
}

}  // namespace biasgrid
