#include "cli/analysis_arguments.hpp"
#include "run/table_files.hpp"

namespace biasgrid {
namespace {

void sweep(const Arguments& arguments, Parallel& parallel) {
  Setting settings;
  parallel.together(
      [&] { settings = as_settings(arguments, {"units", "sizes", "replicates", "methods", "seeds"}); });
  write_analysis(sweep_file(settings, parallel), arguments, parallel);
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .summary =
              "Repeat a bootstrap over lists of settings, to see how its interval responds.\n"
              "Lists are separated by commas, and every combination is run.",
          .positionals = {"FILE"},
          .options = statistic_options() +
                     OptionList{{"formula", "FORMULA", "refit this model instead"},
                                {"replicates", "LIST", "default 10000"},
                                {"sizes", "LIST", "numbers of rows, drawn by the seed, or all"},
                                {"units", "LIST", "what to resample: row (the default), or a cluster column"},
                                {"methods", "LIST", "percentile, bca, expanded, studentized"},
                                {"seeds", "LIST", "default 0"}} +
                     model_options() + table_options(),
          .example =
              "biasgrid sweep answers.csv --mean correct --units row,question --replicates 200,2000 --seeds "
              "1,2,3 --out sweep.h5",
          .uses_ranks = true,
          .run = sweep};
}

}  // namespace biasgrid
