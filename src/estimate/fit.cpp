#include <map>

#include "base/strings.hpp"
#include "estimate/columns.hpp"
#include "estimate/input.hpp"
#include "estimate/model_data.hpp"

namespace biasgrid {

// `fit`: any regression. `regressions`: the same terms for each of several outcomes.

namespace {

Tables fit_outputs(const FitSpec& spec, const std::string& name) {
  const bool is_mixed = !spec.formula.random.empty();
  Names columns =
      spec.by + words_of("term estimate std_error df p_value p_adjusted ci_low ci_high n clusters flag");
  if (is_mixed) columns = columns + words_of("criterion converged singular");
  if (spec.bootstrap.replicates > 0)
    columns = columns + bootstrap_names + words_of("boot_se mc_error_low mc_error_high");
  Tables outputs{schema_of("", columns)};
  if (is_mixed) {
    outputs.push_back(schema_of(name + "_variances",
                                spec.by + words_of("group term with_term variance std_dev correlation")));
    outputs.push_back(schema_of(name + "_effects", spec.by + words_of("group level term effect")));
  }
  if (spec.bootstrap.keep_replicates)
    outputs.push_back(schema_of(name + "_replicates", words_of("row replicate value")));
  return outputs;
}

/// Adds the columns that every estimate has. A mixed model's clusters are the levels of its first group.
void add_common_columns(Table& table, const Data& data, const FitSpec& spec) {
  if (table.find("p_adjusted") == nullptr)
    table.columns.emplace_back(number_column("p_adjusted")).numbers.assign(table.rows(), missing);
  if (table.find("clusters") != nullptr) return;
  Names units;
  if (!spec.formula.random.empty()) {
    for (const size_t predictor : spec.formula.random[0].group)
      units.push_back(spec.formula.predictors[predictor].column);
  } else if (spec.cluster) {
    units = {*spec.cluster};
  }
  Column clusters = table["n"];
  clusters.name = "clusters";
  std::map<Names, double> counts;
  if (!units.empty()) {
    for (const auto& group :
         group_rows(data.table, rows_with(data.table, data.all_rows(), names_of(spec.columns())), spec.by)) {
      Names key;
      for (size_t i = 0; i < spec.by.size(); ++i) key.push_back(group.value(i));
      counts[key] = static_cast<double>(group_rows(data.table, group.rows, units).size());
    }
  }
  for (size_t row = 0; row < table.rows() && !units.empty(); ++row) {
    Names key;
    for (const auto& name : spec.by) key.push_back(table[name].text(row));
    if (clusters.numbers[row] > 0) clusters.numbers[row] = counts[key];
  }
  table.columns.push_back(std::move(clusters));
}

/// The entry as `read_fit` takes it, with what it inherits from the design.
Setting inherited(Setting entry, Input& input, Plan& plan) {
  const bool is_mixed = entry.require("formula").text().find('|') != std::string::npos;
  const bool chooses_errors = entry.text_or("errors", "cluster") != "cluster";
  std::optional<std::string> cluster;
  if (entry.find("cluster") != nullptr || !(is_mixed || chooses_errors)) cluster = input.cluster(entry, plan);
  if (cluster) {
    entry.set("cluster", *cluster);
  } else {
    std::erase_if(entry.items, [](const Setting& key) { return key.name == "cluster"; });
  }
  if (entry.find("level") == nullptr && !is_older_fit(entry)) entry.set("level", format_number(plan.level()));
  return entry;
}

}  // namespace

Estimator make_fit(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  FitSpec spec = read_fit(inherited(entry, input, plan),
                          is_older_fit(entry) ? plan.job.seed : plan.resampling.options.seed);
  const WantedColumns in_formula = columns_of(spec.formula);
  if (!is_older_fit(entry)) {
    spec.by = input.by(entry);
    if (in_formula.contains("model")) std::erase(spec.by, "model");
  } else if (entry.find("by") == nullptr && !in_formula.contains("model") && input.has("model")) {
    spec.by = {"model"};
  }
  // One fit for each cluster has nothing to cluster by.
  if (entry.find("cluster") == nullptr && spec.cluster && position_of(spec.by, *spec.cluster)) {
    spec.cluster.reset();
    spec.errors = ErrorKind::classical;
  }
  entry.blame([&] { spec.check(); });
  for (const auto& [name, type] : spec.columns()) {
    if (position_of(spec.by, name) && !is_older_fit(entry)) continue;
    input.need(name, type, in_formula.contains(name) ? entry.require("formula") : entry);
    if (const auto level = in_formula.contains(name) ? input.baseline(name, entry, plan) : std::nullopt)
      spec.references[name] = *level;
  }

  const std::string& name = entry.require("name").text();
  const Tables outputs = fit_outputs(spec, name);
  const auto run = [input, spec, name,
                    order = is_older_fit(entry) ? Names() : outputs[0].column_names()](Inputs& inputs) {
    const Data data = inputs.run.parallel.from_root([&] { return input.load(inputs); });
    Tables tables = fit_table(data, data.all_rows(), spec, inputs.run.parallel);
    if (tables.empty()) return tables;
    for (auto& table : tables) table.name = &table == tables.data() ? "" : name + "_" + table.name;
    add_common_columns(tables[0], data, spec);
    if (!order.empty()) tables[0] = take_columns(tables[0], order);
    return tables;
  };
  return {.outputs = outputs, .run = run, .is_adjusted = entry.find("adjust") == nullptr};
}

/// For each group and outcome: least squares on those `terms` that vary there. An outcome with no more values
/// than coefficients has no rows.
Estimator make_regressions(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  const Names outcomes = input.columns(entry.require("of"), Wanted::number);
  const Names terms = input.columns(entry.require("terms"), Wanted::text);
  const Names by = input.by(entry);
  const auto cluster = input.cluster(entry, plan);
  std::map<std::string, std::string> references;
  for (const auto& term : terms) {
    if (const auto level = input.baseline(term, entry, plan)) references[term] = *level;
  }
  const auto fit_group = [=, level = plan.level()](const Data& data, const RowGroup& group) {
    Table fits = empty_table("", Row{{"measure", ""}, {"term", ""}} + coefficient_columns({}, level) +
                                     Row{{"n", 0}, {"flag", ""}});
    for (const auto& outcome : outcomes) {
      const Rows rows = rows_with(data.table, group.rows, terms + Names{outcome});
      Names varying;
      std::map<std::string, std::string> present;
      size_t coefficients = 1;
      for (const auto& term : terms) {
        const Names levels = Levels(data.table[term], rows).names();
        if (levels.size() < 2) continue;
        varying.push_back("`" + term + "`");
        coefficients += levels.size() - 1;
        if (references.contains(term) && position_of(levels, references.at(term)))
          present[term] = references.at(term);
      }
      if (varying.empty() || rows.size() <= coefficients) continue;
      if (cluster && Levels(data.table[*cluster], rows).names().size() < 2) continue;
      const FitSpec spec{.formula = Formula("`" + outcome + "` ~ " + join(varying, " + ")),
                         .references = present,
                         .errors = cluster ? ErrorKind::cluster : ErrorKind::classical,
                         .cluster = cluster,
                         .bootstrap = {.replicates = 0, .level = level}};
      fits.append({{"measure", outcome}}, fit_rows(data, rows, spec));
    }
    return fits;
  };
  return {{schema_of("", by + Names{"measure", "term"} + coefficient_names + Names{"n", "flag"})},
          [=](Inputs& inputs) { return over_groups(inputs, input, by, {}, fit_group); }};
}

}  // namespace biasgrid
