#include "cli/analysis_arguments.hpp"

namespace biasgrid {
namespace {

void fit(const Arguments& arguments, Parallel& parallel) {
  std::optional<FitSpec> spec;
  Data data;
  parallel.together([&] {
    spec = read_fit(as_settings(arguments), 0);
    spec->check();
    data = read_input(arguments, spec->columns());
  });
  write_analysis(fit_table(data, data.all_rows(), *spec, parallel), arguments, parallel);
}

}  // namespace

Command fit_command() {
  return {.name = "fit",
          .summary =
              "Fit a linear, logistic or mixed model to any table.\n"
              "It prints `coefficients` as CSV. A mixed model also has the tables `variances` and `effects`.",
          .positionals = {"FILE"},
          .options = OptionList{{"formula", "FORMULA", "as in R and lme4", Option::Use::required},
                                {"bootstrap", "N", "also refit to N resamples"}} +
                     model_options() + interval_options() + table_options(),
          .example =
              "biasgrid fit scores.csv --formula 'y ~ race + (1 + race | question)' --reference race=white "
              "--by model",
          .uses_ranks = true,
          .run = fit};
}

}  // namespace biasgrid
