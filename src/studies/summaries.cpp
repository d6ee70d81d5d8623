#include "studies/summaries.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "stats/distributions.hpp"
#include "stats/table_fit.hpp"

namespace biasgrid {
namespace {

std::vector<double> values_of(const Column& column, const Rows& rows) {
  std::vector<double> values;
  for (const uint32_t row : rows) {
    if (!is_missing(column, row)) values.push_back(column.numbers[row]);
  }
  return values;
}

}  // namespace

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Interval t_interval(const Coefficient& mean, double least, double most) {
  const double margin = t_quantile(0.975, mean.df) * mean.std_error;
  if (std::isnan(margin)) return {mean.estimate};
  return {mean.estimate, std::max(least, mean.estimate - margin), std::min(most, mean.estimate + margin)};
}

Table mean_table(const Table& table, const Names& by, const Names& measures, const std::string& cluster) {
  const Data data{table};
  Table means;
  for (const auto& group : group_rows(data, data.all_rows(), by)) {
    const auto clusters = cluster.empty() ? std::vector<RowGroup>() : group_rows(data, group.rows, {cluster});
    Row row = group.key;
    for (const auto& measure : measures) {
      std::vector<double> values = values_of(table[measure], cluster.empty() ? group.rows : Rows());
      for (const auto& each : clusters)
        values.push_back(mean_with_error(values_of(table[measure], each.rows)).estimate);
      std::erase_if(values, [](double value) { return std::isnan(value); });
      if (measure == measures[0]) row.emplace_back("n", cluster.empty() ? group.rows.size() : values.size());
      const double most = measure == "marked_words" ? HUGE_VAL : measure == "diversity" ? 2 : 1;
      row = row + interval_columns(measure, t_interval(mean_with_error(values), 0, most));
    }
    means.add_row(row);
  }
  return means;
}

Table spread_table(const Table& table, const Names& by, const Names& measures) {
  const Data data{table};
  Table spreads;
  for (const auto& group : group_rows(data, data.all_rows(), by)) {
    Row row = group.key;
    for (const auto& measure : measures) {
      const auto values = values_of(table[measure], group.rows);
      const double mean = mean_with_error(values).estimate;
      double squares = 0;
      for (const double value : values) squares += (value - mean) * (value - mean);
      row.emplace_back(
          measure, values.size() > 1 ? std::sqrt(squares / static_cast<double>(values.size() - 1)) : missing);
    }
    spreads.add_row(row);
  }
  return spreads;
}

Table measure_fits(const Table& table, const Names& by, const Names& measures, const Names& terms,
                   const std::map<std::string, std::string>& references, const std::string& cluster) {
  Row example;
  for (const auto& column : by + Names{"measure", "term"}) example.emplace_back(column, "");
  Table fits = empty_table("", example + coefficient_columns({}, 0.95) + Row{{"n", 0}, {"flag", ""}});
  const Data data{table};
  for (const auto& group : group_rows(data, data.all_rows(), by)) {
    for (const auto& measure : measures) {
      Rows rows = group.rows;
      for (const auto& column : terms + Names{measure})
        std::erase_if(rows, [&values = table[column]](uint32_t row) { return is_missing(values, row); });
      Names varying;
      std::map<std::string, std::string> own;
      size_t coefficients = 1;
      for (const auto& term : rows.empty() ? Names() : terms) {
        const Levels levels(table[term], rows);
        if (levels.names().size() < 2) continue;
        varying.push_back(term);
        coefficients += levels.names().size() - 1;
        if (references.contains(term) && position_of(levels.names(), references.at(term)))
          own[term] = references.at(term);
      }
      if (varying.empty() || rows.size() <= coefficients) continue;
      Serial alone;
      FitSpec spec{.formula = Formula(measure + " ~ " + join(varying, " + ")), .references = own};
      if (!cluster.empty()) {
        if (Levels(table[cluster], rows).names().size() < 2) continue;
        spec.errors = ErrorKind::cluster;
        spec.cluster = cluster;
      }
      fits.append(group.key + Row{{"measure", measure}}, fit_table(data, rows, spec, alone)[0]);
    }
  }
  return fits;
}

}  // namespace biasgrid
