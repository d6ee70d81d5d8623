#include "cli/analysis_arguments.hpp"

namespace biasgrid {
namespace {

void sweep_file(const Arguments& arguments, Parallel& parallel) {
  Sweep sweep;
  std::optional<FitSpec> fit;
  BootstrapSpec statistic;
  Data data;
  Rows rows;
  parallel.together([&] {
    const Setting settings = as_settings(arguments, {"units", "sizes", "replicates", "methods", "seeds"});
    sweep = read_sweep(settings, "row", 0);
    if (arguments.has("formula")) {
      if (arguments.has("mean") || arguments.has("median") || arguments.has("ratio"))
        bad_input("give --formula or a statistic, not both");
      fit = read_fit(settings, 0);
      fit->bootstrap.replicates = 1;
      fit->check();
      if (!fit->formula.random.empty() && std::ranges::count(sweep.units, "row") > 0)
        bad_input("a mixed model resamples groups; name them with --units");
    } else {
      statistic = read_statistic(settings);
    }
    WantedColumns columns = fit ? fit->columns() : statistic.columns();
    for (const auto& unit : sweep.units) {
      if (unit != "row") columns.emplace(unit, Wanted::text);
    }
    data = read_input(arguments, columns);
    rows = complete_rows(data, data.all_rows(), names_of(columns));
    subsample(rows, std::ranges::max(sweep.sizes), 0);
  });
  const Tables tables = sweep.run(IntervalMethod::expanded, [&](const SweepPoint& point) {
    const Rows some = subsample(rows, point.size, point.options.seed);
    (fit ? fit->cluster : statistic.cluster) = point.unit == "row" ? std::nullopt : std::optional(point.unit);
    (fit ? fit->bootstrap : statistic.options) = point.options;
    if (fit && fit->formula.random.empty() && !arguments.has("errors"))
      fit->errors = fit->cluster ? ErrorKind::cluster : ErrorKind::classical;
    return fit ? fit_table(data, some, *fit, parallel) : bootstrap_table(data, some, statistic, parallel);
  });
  write_analysis(tables, arguments, parallel);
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
          .run = sweep_file};
}

}  // namespace biasgrid
