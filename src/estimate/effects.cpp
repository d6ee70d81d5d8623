#include "estimate/effects.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.hpp"
#include "base/wording.hpp"
#include "estimate/columns.hpp"
#include "stats/distributions.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

const Names comparison_names{"compared", "compared_level", "baseline_level", "level_mean", "baseline_mean"};

struct Compared {
  std::string column;
  std::optional<std::string> baseline;
};

/// Without a stated one, the first level in the whole table, so that it is the same in every group.
std::string baseline_in(const Data& data, const Compared& factor) {
  const Names levels =
      Levels(data.table[factor.column], rows_with(data.table, data.all_rows(), {factor.column})).names();
  if (!factor.baseline) return levels.empty() ? "" : levels[0];
  const auto same =
      std::ranges::find_if(levels, [&](const auto& level) { return is_same_level(level, *factor.baseline); });
  if (same != levels.end()) return *same;
  const auto alike = find_loosely(levels, *factor.baseline);
  return alike ? levels[*alike] : *factor.baseline;
}

void compare_levels(Table& table, const Data& data, const Rows& rows, const std::string& column,
                    const std::string& baseline, const Outcome& outcome, const Compare& compare,
                    Parallel& ranks) {
  const auto levels = group_rows(data.table, rows_with(data.table, rows, {column}), {column});
  const auto found =
      std::ranges::find(levels, baseline, [](const RowGroup& level) { return level.value(0); });
  const auto against = outcome.observe(data, found != levels.end() ? found->rows : Rows());
  for (const auto& level : levels) {
    if (level.value(0) == baseline) continue;
    const auto own = outcome.observe(data, level.rows);
    Effect effect{.flag = own.empty() ? "no_values" : "no_baseline"};
    if (!own.empty() && !against.empty()) effect = compare(own, against, ranks);
    table.add_row(effect.row(column + level.value(0), outcome) +
                  Row{{"compared", column},
                      {"compared_level", level.value(0)},
                      {"baseline_level", baseline},
                      {"level_mean", effect.level_mean},
                      {"baseline_mean", effect.baseline_mean}});
  }
}

Table schema_with(Names by, const Names& own) {
  for (auto& name : by) {
    while (position_of(own, name)) name += "_level";
  }
  return schema_of("", by + own);
}

/// Each cluster's mean of the level minus its mean of the baseline, and then the mean of those. Where no
/// cluster holds both, Welch's test on the clusters' means.
Effect difference_of(const std::vector<Observation>& level, const std::vector<Observation>& baseline,
                     Parallel& /*ranks*/) {
  const auto own = unit_means(level);
  const auto other = unit_means(baseline);
  const PairedMeans paired(own, other);
  const bool is_paired = !paired.first.empty();
  const auto& first = is_paired ? paired.first : own;
  const auto& second = is_paired ? paired.second : other;
  Effect effect{.coefficient = is_paired ? mean_with_error(paired.differences())
                                         : welch_difference(means_of(own), means_of(other)),
                .clusters = static_cast<double>(is_paired ? first.size() : first.size() + second.size()),
                .level_mean = mean_with_error(means_of(first)).estimate,
                .baseline_mean = mean_with_error(means_of(second)).estimate};
  for (const auto* side : {&first, &second}) {
    for (const auto& unit : *side) effect.n += unit.count;
  }
  if (std::min(first.size(), second.size()) < 2) {
    effect.flag = "too_few_clusters";
  } else if (is_paired && 2 * first.size() < std::min(own.size(), other.size())) {
    effect.flag = "mostly_unpaired";
  }
  return effect;
}

}  // namespace

Outcome::Outcome(const Setting& entry, Plan& plan)
    : input(entry, plan),
      equals(entry.section("equals").texts()),
      column(input.column(entry.require("of"), equals.empty() ? Wanted::number : Wanted::text)),
      by(input.by(entry)),
      cluster(input.cluster(entry, plan)),
      level(entry.number_or("level", plan.level(), 0.5, 0.9999)) {
  const Names known = input.levels(column);
  for (const auto& value : known.empty() ? std::vector<Setting>() : entry.section("equals").list())
    static_cast<void>(value.choice(known));
  const auto word = std::ranges::find_if(
      known, [](const auto& text) { return !parse_table_number(text) && !is_missing_number(text); });
  if (equals.empty() && word != known.end())
    entry.require("of").reject(
        "{} has values such as '{}', which is not a number; for the share of one, add equals = \"{}\"",
        column, *word, *word);
}

std::vector<Observation> Outcome::observe(const Data& data, const Rows& rows) const {
  const Column& values = data.table[column];
  const Column* clusters = cluster ? &data.table[*cluster] : nullptr;
  std::vector<Observation> observations;
  for (const uint32_t row : rows) {
    if (is_missing(values, row) || (clusters != nullptr && is_missing(*clusters, row))) continue;
    // A hash, so that the order of the job's tables does not change the order of sums or draws.
    Observation& each =
        observations.emplace_back(clusters != nullptr ? hash_bytes(clusters->format(row)) : row);
    if (equals.empty()) {
      each.value = values.numbers[row];
    } else {
      const std::string own = values.format(row);
      each.value =
          std::ranges::any_of(equals, [&](const auto& wanted) { return is_same_level(wanted, own); }) ? 1 : 0;
    }
  }
  return observations;
}

Names effect_names() {
  return words_of("term estimate std_error df p_value p_adjusted ci_low ci_high n clusters flag");
}

Row Effect::row(const std::string& term, const Outcome& outcome) const {
  Row columns = coefficient_columns(coefficient, outcome.level);
  if (interval) {
    columns[3].value = p_value;
    columns[4].value = interval->low;
    columns[5].value = interval->high;
  }
  columns.insert(columns.begin() + 4, {"p_adjusted", missing});
  std::string reason = flag;
  if (reason.empty() && std::isnan(coefficient.std_error)) reason = "no_variation";
  if (reason == "too_few_clusters" && !outcome.cluster) reason = "too_few_rows";
  return Row{{"term", term}} + columns +
         Row{{"n", std::llround(n)}, {"clusters", std::llround(clusters)}, {"flag", reason}};
}

Estimator make_mean(const Setting& entry, Plan& plan) {
  const Outcome outcome(entry, plan);
  const double against = entry.number_or("against", 0, -HUGE_VAL, HUGE_VAL);
  const auto mean_of = [outcome, against](const Data& data, const RowGroup& group) {
    const auto observations = outcome.observe(data, group.rows);
    const auto units = unit_means(observations);
    Effect effect{clustered_mean(units)};
    const auto& [estimate, error, df, aliased] = effect.coefficient;
    effect.interval = t_interval(effect.coefficient, outcome.level);
    effect.p_value = two_sided_p((estimate - against) / error, df);
    effect.n = static_cast<double>(observations.size());
    effect.clusters = static_cast<double>(units.size());
    if (units.size() < 2) effect.flag = units.empty() ? "no_values" : "too_few_clusters";
    Table table;
    table.add_row(effect.row("mean", outcome));
    return table;
  };
  return {.outputs = {schema_with(outcome.by, effect_names())},
          .run = [=](Inputs& inputs) { return over_groups(inputs, outcome.input, outcome.by, {}, mean_of); },
          .is_adjusted = true};
}

Estimator make_comparison(const Setting& entry, Plan& plan, bool is_costly,
                          const std::function<Compare(const Outcome&)>& choose) {
  Outcome outcome(entry, plan);
  std::vector<Compared> factors;
  const Names columns = outcome.input.columns(entry.require("compare"), Wanted::text);
  for (const auto& column : columns) {
    if (position_of(outcome.by, column) && column != "model")
      entry.require("compare").reject("{} is in `by` too", column);
    factors.push_back({column, outcome.input.baseline(column, entry, plan)});
  }
  if (factors.empty()) entry.require("compare").reject("needs a factor");
  if (position_of(columns, "model")) std::erase(outcome.by, "model");
  if (entry.section("reference").kind == Setting::Kind::table) entry.section("reference").allow(columns);
  const auto run = [outcome, factors, is_costly, compare = choose(outcome), key = entry.key](Inputs& inputs) {
    Names baselines;
    const auto compare_group = [&](const Data& data, const RowGroup& group, Parallel& ranks) {
      for (size_t i = baselines.size(); i < factors.size(); ++i)
        baselines.push_back(baseline_in(data, factors[i]));
      Table table = empty_table("", Effect().row("", outcome) + Row{{"compared", ""},
                                                                    {"compared_level", ""},
                                                                    {"baseline_level", ""},
                                                                    {"level_mean", 0.0},
                                                                    {"baseline_mean", 0.0}});
      for (size_t i = 0; i < factors.size(); ++i)
        compare_levels(table, data, group.rows, factors[i].column, baselines[i], outcome, compare, ranks);
      return table;
    };
    Serial alone;
    Tables tables = is_costly ? share_groups(inputs, outcome.input, outcome.by, {}, compare_group)
                              : over_groups(inputs, outcome.input, outcome.by, {},
                                            [&](const Data& data, const RowGroup& group) {
                                              return compare_group(data, group, alone);
                                            });
    std::set<std::string> lacking;
    for (size_t row = 0; !tables.empty() && row < tables[0].rows(); ++row) {
      if (tables[0]["flag"].text(row) == "no_baseline")
        lacking.insert(tables[0]["compared"].text(row) + " " + tables[0]["baseline_level"].text(row));
    }
    if (!lacking.empty())
      inputs.warnings.push_back(
          fmt::format("{}: the baseline {} has no value in some group, whose rows are flagged no_baseline",
                      key, in_words({lacking.begin(), lacking.end()})));
    return tables;
  };
  return {.outputs = {schema_with(outcome.by, effect_names() + comparison_names)},
          .run = run,
          .is_adjusted = true};
}

Estimator make_difference(const Setting& entry, Plan& plan) {
  return make_comparison(entry, plan, false, [](const Outcome&) { return difference_of; });
}

}  // namespace biasgrid
