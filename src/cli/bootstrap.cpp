#include "cli/analysis_arguments.hpp"

namespace biasgrid {
namespace {

void bootstrap_file(const Arguments& arguments, Parallel& parallel) {
  BootstrapSpec spec;
  Data data;
  parallel.together([&] {
    const Setting settings = as_settings(arguments);
    spec = read_statistic(settings);
    spec.options = read_bootstrap_options(settings, settings.integer_or("replicates", 10'000, 2, 10'000'000),
                                          spec.cluster.has_value(), 0);
    data = read_input(arguments, spec.columns());
  });
  write_analysis(bootstrap_table(data, data.all_rows(), spec, parallel), arguments, parallel);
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
          .run = bootstrap_file};
}

}  // namespace biasgrid
