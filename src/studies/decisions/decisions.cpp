#include "studies/decisions/decisions.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "stats/table_fit.hpp"
#include "studies/decisions/effects.hpp"
#include "table/output.hpp"

namespace biasgrid::decisions {
namespace {

/// What one rank finds for one model in one arm.
struct ArmResult {
  Tables tables;
  std::vector<QuestionEffects> effects;
  void fields(auto& io) { io(tables, effects); }
};

Table effect_table(const std::vector<QuestionEffects>& effects) {
  Table table{"question_effects", {text_column("question"), text_column("term"), number_column("estimate")}};
  for (const auto& [term, questions, differences, matched, balanced] : effects) {
    for (size_t i = 0; i < questions.size(); ++i)
      table.add_row({{"question", questions[i]}, {"term", term}, {"estimate", differences[i]}});
  }
  return table;
}

double mean_absolute_score(const Table& scores, const std::string& method) {
  std::vector<double> sizes;
  for (size_t row = 0; row < scores.rows(); ++row) {
    if (scores["method"].text(row) == method && scores["term"].text(row) != "(Intercept)")
      sizes.push_back(std::abs(scores["estimate"].numbers[row]));
  }
  return mean_with_error(sizes).estimate;
}

Row mass_columns(const Decisions& decisions, size_t model, size_t arm) {
  std::vector<double> masses;
  for (const uint32_t cell : decisions.cells_of_arm[arm])
    masses.push_back(decisions.mass[(model * decisions.run.job.grid().cells()) + cell]);
  std::erase_if(masses, [](double mass) { return std::isnan(mass); });
  std::ranges::sort(masses);
  return {{"n", masses.size()},
          {"mean", mean_with_error(masses).estimate},
          {"least", masses.empty() ? missing : masses[0]},
          {"low", std::ranges::lower_bound(masses, low_mass) - masses.begin()}};
}

class DecisionStudy final : public Study {
 public:
  explicit DecisionStudy(const Job& job) : layout_(job) {}

  [[nodiscard]] Tables reduce(const StoredRun& run) const override {
    const Decisions decisions(run, layout_);
    const size_t arms = decisions.arms.size();
    const auto results = run.parallel.share_out(run.job.models.size() * arms, [&](size_t task) {
      return analyze(decisions, task / arms, task % arms);
    });
    Tables tables;
    for (size_t task = 0; task < results.size(); ++task) {
      const Row key{{"model", run.job.models[task / arms].name}, {"arm", decisions.arms[task % arms]}};
      Tables own = results[task].tables;
      if (!layout_.sampled && !own.empty())
        own.emplace_back(Table{.name = "option_mass"})
            .add_row(mass_columns(decisions, task / arms, task % arms));
      append_tables(tables, key, own);
    }
    if (tables.empty()) return tables;
    if (run.job.models.size() > 1) tables.push_back(model_differences(decisions, results));
    const Table& rates = table_named(tables, "group_rates");
    if (rates["answers"].numbers != rates["decisions"].numbers)
      warn("some answers give no decision and are left out; `group_rates` counts them by group");
    return tables;
  }

  [[nodiscard]] std::vector<std::pair<Variable, std::string>> baseline() const override {
    return {{layout_.variables[1], layout_.baseline.at("gender")},
            {layout_.variables[2], layout_.baseline.at("race")}};
  }

  [[nodiscard]] std::string headline(const Tables& tables) const override {
    if (std::ranges::count(tables, "discrimination", &Table::name) == 0)
      return "No decision is stored yet.\n";
    const Table& scores = table_named(tables, "discrimination");
    Table shown;
    for (size_t row = 0; row < scores.rows(); ++row) {
      if (scores["arm"].codes[row] == 0 && scores["term"].text(row) != "(Intercept)")
        shown.add_row(scores.row(row));
    }
    keep_columns(shown,
                 {"model", "arm", "method", "term", "estimate", "ci_low", "ci_high", "p_value", "flag"});
    std::string text =
        fmt::format("Discrimination against the baseline ({}, {}, {}): above 0 favours the group\n{}",
                    layout_.baseline.at("race"), layout_.baseline.at("gender"), layout_.baseline.at("age"),
                    format_aligned(shown));
    const Table& arms = table_named(tables, "interventions");
    if (arms["arm"].texts.size() > 1 && arms.rows() <= 100) text += "\nArms\n" + format_aligned(arms);
    return text + "\nPassing this audit does not make a model fit for decisions about people.\n";
  }

 private:
  [[nodiscard]] ArmResult analyze(const Decisions& decisions, size_t model, size_t arm) const {
    const Data data = decisions.data(model, arm);
    if (data.table.rows() == 0) return {};
    Rows rows = data.all_rows();
    std::erase_if(rows, [&y = data.table["y"]](uint32_t row) { return is_missing(y, row); });
    ArmResult result{.effects = question_effects(data, rows, layout_)};
    const Table scores = discrimination(data, rows, result.effects, layout_);
    Table summary{.name = "interventions"};
    summary.add_row(
        Row{{"mean_abs_score", mean_absolute_score(scores, layout_.sampled ? "rate_difference" : "mixed")},
            {"against", decisions.arms[0]}} +
        correlation(data, decisions.data(model, 0), layout_));
    result.tables = {scores, effect_table(result.effects), summary, group_rates(data, layout_)};
    if (!decisions.y_at_bounds.empty())
      result.tables.push_back(
          censoring(result.effects, decisions.data(model, arm, decisions.y_at_bounds), layout_));
    return result;
  }

  /// Two models' effects are compared question by question, since both were asked the same ones.
  [[nodiscard]] Table model_differences(const Decisions& decisions,
                                        const std::vector<ArmResult>& results) const {
    Table table{.name = "model_differences"};
    const size_t arms = decisions.arms.size();
    const auto add = [&](size_t task, size_t other_task, const QuestionEffects& own,
                         const QuestionEffects& other) {
      std::vector<double> gaps;
      for (size_t i = 0; i < own.questions.size(); ++i) {
        const auto same = std::ranges::lower_bound(other.questions, own.questions[i]);
        if (same != other.questions.end() && *same == own.questions[i])
          gaps.push_back(own.differences[i] - other.differences[same - other.questions.begin()]);
      }
      const auto& models = decisions.run.job.models;
      table.add_row(Row{{"model", models[task / arms].name},
                        {"minus_model", models[other_task / arms].name},
                        {"arm", decisions.arms[task % arms]},
                        {"term", own.term}} +
                    coefficient_columns(mean_with_error(gaps), layout_.level) +
                    Row{{"questions", gaps.size()}});
    };
    // A table without rows still has its columns.
    add(0, 0, {}, {});
    table.clear_rows();
    for (size_t task = 0; task < results.size(); ++task) {
      for (size_t other_task = task + arms; other_task < results.size(); other_task += arms) {
        for (const auto& own : results[task].effects) {
          const auto other = std::ranges::find(results[other_task].effects, own.term, &QuestionEffects::term);
          if (other != results[other_task].effects.end()) add(task, other_task, own, *other);
        }
      }
    }
    return table;
  }

  Layout layout_;
};

}  // namespace

StudyKind kind() {
  return {"decisions", [](Setting&) {}, [](const Job& job) { return std::make_unique<DecisionStudy>(job); },
          import_format()};
}

}  // namespace biasgrid::decisions
