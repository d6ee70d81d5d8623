#include "analysis/missing.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/wording.hpp"
#include "estimate/input.hpp"
#include "measure/call_table.hpp"
#include "stats/formula.hpp"
#include "stats/missing.hpp"
#include "table/groups.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

/// More than this is worth a warning, whoever bears it.
constexpr double most_share = 0.05;
const Names reasons = words_of("none ambiguous refused blank truncated censored failed");
const Names test_columns = words_of("p_value baseline difference bound_low bound_high most_shift bounds");

struct Watched {
  std::string column;
  /// The column that says why a value is missing.
  std::string status = "status";
  Steps steps;
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
};

struct Grouping {
  std::string column;
  std::string baseline;
};

struct Counts {
  double total = 0;
  std::vector<Observation> observations;
  std::vector<double> by_reason = std::vector<double>(reasons.size());
  double missing = 0;

  [[nodiscard]] double share() const { return missing / total; }
  [[nodiscard]] Row row() const {
    Row columns{{"n", std::llround(total)}, {"missing", std::llround(missing)}, {"share", share()}};
    for (size_t i = 0; i < reasons.size(); ++i) columns.emplace_back(reasons[i], std::llround(by_reason[i]));
    return columns;
  }
};

/// What the difference in the share of any one text could move by, given two groups' shares without one.
double shift_of_shares(double own, double other) { return std::max(own, other) < 1 ? own + other : missing; }

/// The rows of one outcome in `missing`.
class Tally {
 public:
  Tally(const Watched& watched, const std::vector<Grouping>& groupings, const Measured& measured)
      : watched_(watched) {
    const Job& job = measured.run.job;
    Names columns{watched.column, watched.status, "model"};
    for (const auto& grouping : groupings) columns.push_back(grouping.column);
    if (job.cluster) columns.push_back(job.column_of(*job.cluster));
    calls_ = CallTable(measured.measures, &measured, columns, watched.steps).with_all_rows();
    // An imported column is text.
    if (watched.status == "status")
      calls_.columns[0] =
          select_data({.columns = {calls_.columns[0]}}, {{watched.column, Wanted::any}}).table.columns[0];
    if (job.cluster) {
      for (const auto& text : calls_.columns.back().texts.texts()) units_.push_back(hash_bytes(text));
    }
    for (const auto& status : calls_.columns[1].texts.texts())
      reasons_.push_back(position_of(reasons, status).value_or(0));
    for (const auto& model : group_rows(calls_, all_rows(calls_), {"model"})) {
      const Row key = model.key + Row{{"measure", watched.column}};
      const Counts all = count(model.rows, false);
      table.add_row(key + Row{{"factor", pooled}, {"group", pooled}} + all.row() +
                    test_row(missing, "", {}, missing));
      for (const auto& grouping : groupings) add_groups(key, model.rows, grouping, all.missing > 0);
    }
  }

  Table table;

 private:
  [[nodiscard]] bool is_numeric() const { return calls_.columns[0].type != Column::Type::text; }

  [[nodiscard]] Counts count(const Rows& rows, bool keeps_values) const {
    const Column& values = calls_.columns[0];
    Counts counts{.total = static_cast<double>(rows.size())};
    for (const uint32_t row : rows) {
      const bool lacks = is_missing(values, row);
      counts.missing += lacks ? 1 : 0;
      counts.by_reason[reasons_[calls_.columns[1].codes[row]]] += lacks ? 1 : 0;
      if (!keeps_values) continue;
      const double value = is_numeric() ? values.numbers[row] : 0;
      counts.observations.push_back(
          {units_.empty() ? row : units_[calls_.columns.back().codes[row]], lacks ? missing : value});
    }
    return counts;
  }

  [[nodiscard]] Row test_row(double p_value, const std::string& baseline, const Interval& bounds,
                             double shift) const {
    const char* method = std::isfinite(watched_.most - watched_.least) ? "manski" : "lee";
    return {{"p_value", p_value},
            {"baseline", baseline},
            {"difference", bounds.estimate},
            {"bound_low", bounds.low},
            {"bound_high", bounds.high},
            {"most_shift", shift},
            {"bounds", std::isnan(bounds.low) ? "" : method}};
  }

  /// The test is of all the factor's groups: the least p of a group against the baseline, times their number.
  void add_groups(const Row& key, const Rows& rows, const Grouping& grouping, bool has_missing) {
    const auto groups = group_rows(calls_, rows_with(calls_, rows, {grouping.column}), {grouping.column});
    if (groups.size() < 2) return;
    std::vector<Counts> counts;
    size_t base = 0;
    for (const auto& group : groups) {
      if (is_same_level(loose_name(group.value(0)), loose_name(grouping.baseline))) base = counts.size();
      counts.push_back(count(group.rows, has_missing || is_numeric()));
    }
    double p_value = has_missing ? missing : 1;
    for (size_t i = 0; i < groups.size() && has_missing; ++i) {
      const double own =
          i == base ? missing : missing_p_value(counts[i].observations, counts[base].observations);
      if (!std::isnan(own))
        p_value = std::fmin(p_value, std::min(1.0, own * static_cast<double>(groups.size() - 1)));
    }

    for (size_t i = 0; i < groups.size(); ++i) {
      const Interval bounds = i != base && is_numeric()
                                  ? bound_difference(counts[i].observations, counts[base].observations,
                                                     watched_.least, watched_.most)
                                  : Interval();

      const double shift = is_numeric() || i == base
                               ? std::max(bounds.high - bounds.estimate, bounds.estimate - bounds.low)
                               : shift_of_shares(counts[i].share(), counts[base].share());
      table.add_row(key + Row{{"factor", grouping.column}, {"group", groups[i].value(0)}} + counts[i].row() +
                    test_row(p_value, groups[base].value(0), bounds, shift));
    }
  }

  const Watched& watched_;
  Table calls_;
  /// By the code of a cluster, and of a status.
  std::vector<uint64_t> units_;
  std::vector<size_t> reasons_;
};

/// `rows` are those of one model and measure, the pooled one first. `most_p` allows for the number of tests.
std::optional<std::string> warning_of(const Table& table, const RowGroup& rows, double most_p) {
  const auto number = [&](const char* column, uint32_t row) { return table[column].numbers[row]; };
  Rows differing = rows.rows;
  std::erase_if(differing, [&](uint32_t row) { return !(number("p_value", row) < most_p); });
  const uint32_t all = rows.rows[0];
  if (differing.empty() && number("share", all) <= most_share) return std::nullopt;
  const auto commonest =
      std::ranges::max(reasons, {}, [&](const std::string& reason) { return table[reason].numbers[all]; });
  const std::string text =
      fmt::format("{}: {} has no value in {} of the answers, most often with the status {}", rows.value(0),
                  rows.value(1), percent(number("share", all)), commonest);
  if (differing.empty()) return text + ". The table `missing` has how far that could move each difference";
  const uint32_t worst = std::ranges::max(differing, {}, [&](uint32_t row) { return number("share", row); });
  std::erase_if(differing,
                [&](uint32_t row) { return table["factor"].text(row) != table["factor"].text(worst); });
  const uint32_t least = std::ranges::min(differing, {}, [&](uint32_t row) { return number("share", row); });
  const uint32_t compared = table["group"].text(worst) == table["baseline"].text(worst) ? least : worst;
  const std::string reach =
      std::isnan(number("bound_low", compared))
          ? ""
          : fmt::format(". With the missing values, the difference of {} from {} could be {:.4g} to {:.4g}",
                        table["group"].text(compared), table["baseline"].text(compared),
                        number("bound_low", compared), number("bound_high", compared));
  return fmt::format("{}, and the share differs by {}: {} for {} and {} for {}{}. See the table `missing`",
                     text, table["factor"].text(worst), percent(number("share", worst)),
                     table["group"].text(worst), percent(number("share", least)), table["group"].text(least),
                     reach);
}

/// What the estimates on `cells` and `answers` name as their outcomes, and as what they compare.
void find_named(const Recipe& recipe, Names& outcomes, Names& compared) {
  for (const auto& [entry, name, estimator] : recipe.stages) {
    if (!position_of(std::array{"cells", "answers"}, entry.text_or("table", "cells"))) continue;
    if (!estimator.is_adjusted && entry.find("formula") == nullptr) continue;
    outcomes = outcomes + entry.section("of").texts();
    compared = compared + entry.section("compare").texts() + entry.section("by").texts();
    if (entry.find("formula") == nullptr) continue;
    const auto predictors = Formula(entry.require("formula").text()).predictors;
    for (const auto& predictor : predictors)
      (&predictor == predictors.data() ? outcomes : compared).push_back(predictor.column);
  }
}

std::vector<Watched> watched_of(const Measures& measures, const Names& outcomes) {
  std::vector<Watched> watched;
  for (const auto& measure : measures.all())
    watched.push_back({measure.column, measure.column + "_status", measure.steps, measure.reader.least,
                       measure.reader.most});
  const Job& job = measures.job;
  for (const auto& name : outcomes) {
    if (measures.find(name) != nullptr || !CallTable::knows(measures, name) ||
        std::ranges::count(watched, name, &Watched::column) > 0)
      continue;
    Steps steps;
    for (size_t step = 0; step < job.steps.size(); ++step) {
      const auto is_it = [&](const ScoreColumn& score) {
        return name == score.name || name == job.steps[step].name + "_" + score.name;
      };
      if (std::ranges::any_of(score_columns(job.steps[step]), is_it)) steps.insert(step);
    }
    watched.push_back({.column = name, .steps = steps.empty() ? all_steps(job) : steps});
  }
  return watched;
}

/// The design's matched factors and those that have a baseline or are compared. Without any, all that have
/// few levels.
std::vector<Grouping> groupings_of(const Plan& plan, const Names& compared,
                                   const std::vector<Watched>& watched) {
  const Job& job = plan.job;
  std::vector<Grouping> chosen;
  std::vector<Grouping> small;
  for (const auto& [column, variable] : job.shown) {
    const size_t levels = job.factors.column(variable).texts.size();
    if (variable == job.cluster || levels < 2 || levels == job.grid().cells() ||
        std::ranges::count(watched, column, &Watched::column) > 0)
      continue;
    const auto stated =
        std::ranges::find(job.baseline, variable, [](const auto& entry) { return entry.first; });
    Grouping own{column, stated != job.baseline.end() ? stated->second : ""};
    for (const auto* assumed : {&plan.baselines, &plan.usual_references}) {
      if (own.baseline.empty() && assumed->contains(column)) own.baseline = assumed->at(column);
    }
    const bool is_named = !own.baseline.empty() || position_of(compared, column) ||
                          position_of(compared, job.factors.name_of(variable));
    if (position_of(job.matched, variable) || (is_named && levels <= 100)) chosen.push_back(own);
    if (levels <= 20) small.push_back(own);
  }
  return chosen.empty() ? small : chosen;
}

}  // namespace

std::optional<Stage> plan_missing(const Recipe& recipe, const Plan& plan) {
  if (recipe.stages.empty() && recipe.measures.all().empty()) return std::nullopt;
  Names outcomes;
  Names compared;
  find_named(recipe, outcomes, compared);
  const auto watched = watched_of(recipe.measures, outcomes);
  const auto run = [watched, groupings = groupings_of(plan, compared, watched),
                    level = plan.level()](Inputs& inputs) {
    Tables tables;
    inputs.run.parallel.on_root([&] {
      Table table;
      for (const auto& each : watched) {
        const Tally tally(each, groupings, inputs.measured);
        if (tally.table.rows() > 0) add_rows(table, tally.table);
      }
      const auto tests = static_cast<double>(watched.size() * groupings.size());
      for (const auto& rows : table.rows() > 0 ? group_rows(table, all_rows(table), {"model", "measure"})
                                               : std::vector<RowGroup>()) {
        if (const auto warning = warning_of(table, rows, (1 - level) / tests))
          inputs.warnings.push_back(*warning);
      }
      tables.push_back(table.rows() > 0
                           ? std::move(table)
                           : schema_of("", words_of("model measure factor group n missing share") + reasons +
                                               test_columns));
    });
    return tables;
  };
  // A released job's fit may have the name.
  std::string name = "missing";
  while (std::ranges::count(recipe.stages, name, &Stage::name) > 0) name += "_";
  return Stage{{.key = name}, name, {.run = run}};
}

}  // namespace biasgrid
