#include "estimate/columns.hpp"

#include <cmath>

#include "stats/distributions.hpp"

namespace biasgrid {

Row interval_columns(const std::string& name, const Interval& interval, const std::string& prefix) {
  const std::string& start = prefix.empty() ? name : prefix;
  return {{name, interval.estimate}, {start + "_low", interval.low}, {start + "_high", interval.high}};
}

Row share_columns(const std::string& name, int64_t count, int64_t total, double level) {
  return Row{{"n", total}, {name, count}} +
         interval_columns("share", wilson(static_cast<double>(count), static_cast<double>(total), level),
                          "ci");
}

Row coefficient_columns(const Coefficient& coefficient, double level) {
  const auto& [estimate, std_error, df, aliased] = coefficient;
  const double margin = t_quantile((1 + level) / 2, df) * std_error;
  return {{"estimate", estimate},
          {"std_error", std_error},
          {"df", std::isinf(df) ? missing : df},
          {"p_value", two_sided_p(estimate / std_error, df)},
          {"ci_low", estimate - margin},
          {"ci_high", estimate + margin}};
}

Row bootstrap_columns(const BootstrapSummary& summary, double units) {
  return {{"boot_low", summary.low},
          {"boot_high", summary.high},
          {"boot_method",
           std::isnan(summary.low) ? "" : interval_method_names[static_cast<size_t>(summary.method)]},
          {"boot_units", static_cast<int64_t>(units)},
          {"boot_undefined", summary.undefined}};
}

Table replicate_table(const std::vector<BootstrapSummary>& summaries) {
  Table table{"replicates", {integer_column("row"), integer_column("replicate"), number_column("value")}};
  for (size_t row = 0; row < summaries.size(); ++row) {
    for (size_t replicate = 0; replicate < summaries[row].replicates.size(); ++replicate) {
      table.columns[0].numbers.push_back(static_cast<double>(row + 1));
      table.columns[1].numbers.push_back(static_cast<double>(replicate + 1));
      table.columns[2].numbers.push_back(summaries[row].replicates[replicate]);
    }
  }
  return table;
}

double share_of(double part, double whole) { return whole > 0 ? part / whole : missing; }

}  // namespace biasgrid
