#include "cli/analysis_arguments.hpp"
#include "run/table_files.hpp"

namespace biasgrid {
namespace {

void fit(const Arguments& arguments, Parallel& parallel) {
  Setting settings;
  parallel.together([&] { settings = as_settings(arguments); });
  write_analysis(fit_file(settings, parallel), arguments, parallel);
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
