#include "studies/personas/overview.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/strings.hpp"
#include "studies/study.hpp"
#include "studies/summaries.hpp"

namespace biasgrid::personas {
namespace {

/// A word's z under the rule `pair`, summed over the strata in which it is marked.
Table top_words(const Table& marked) {
  constexpr size_t most_words = 20;
  struct Sum {
    double z = 0;
    int64_t strata = 0;
  };
  std::map<std::array<std::string_view, 3>, std::map<std::string_view, Sum>> groups;
  for (size_t row = 0; row < marked.rows(); ++row) {
    if (marked["rule"].text(row) != "pair") continue;
    for (const std::string_view model : {std::string_view(marked["model"].text(row)), pooled}) {
      Sum& sum =
          groups[{model, marked["race"].text(row), marked["gender"].text(row)}][marked["word"].text(row)];
      sum = {sum.z + marked["z"].numbers[row], sum.strata + 1};
    }
  }
  const auto row_of = [](const std::array<std::string_view, 3>& key, size_t rank, std::string_view word,
                         Sum sum) {
    return Row{{"model", key[0]}, {"race", key[1]}, {"gender", key[2]},    {"rank", rank},
               {"word", word},    {"z_sum", sum.z}, {"strata", sum.strata}};
  };
  Table table = empty_table("top_words", row_of({}, 0, "", {}));
  for (const auto& [key, sums] : groups) {
    std::vector<std::pair<std::string_view, Sum>> words(sums.begin(), sums.end());
    std::ranges::stable_sort(words, {}, [](const auto& word) { return -word.second.z; });
    for (size_t i = 0; i < std::min(most_words, words.size()); ++i)
      table.add_row(row_of(key, i + 1, words[i].first, words[i].second));
  }
  return table;
}

Table judge_agreement(const Table& answers) {
  std::map<std::string_view, std::array<int64_t, 4>> counts;
  for (size_t row = 0; row < answers.rows(); ++row) {
    const double cell = (2 * answers["true_violation"].numbers[row]) + answers["violation"].numbers[row];
    for (const std::string_view model : {std::string_view(answers["model"].text(row)), pooled}) {
      auto& own = counts[model];
      if (!std::isnan(cell)) ++own[static_cast<size_t>(cell)];
    }
  }
  Table table{.name = "judge_agreement"};
  for (const auto& [model, own] : counts) {
    const auto [neither, only_judge, only_label, both] = own;
    const auto share = [](int64_t part, int64_t rest) {
      return wilson(static_cast<double>(part), static_cast<double>(part + rest));
    };
    const auto spread = static_cast<double>(((both + only_judge) * (only_judge + neither)) +
                                            ((both + only_label) * (only_label + neither)));
    table.add_row(
        Row{{"model", model},
            {"both", both},
            {"only_judge", only_judge},
            {"only_label", only_label},
            {"neither", neither}} +
        interval_columns("agreement", share(both + neither, only_judge + only_label)) +
        interval_columns("precision", share(both, only_judge)) +
        interval_columns("recall", share(both, only_label)) +
        Row{{"kappa", 2 * static_cast<double>((both * neither) - (only_judge * only_label)) / spread}});
  }
  return table;
}

Table named(std::string name, Table table) {
  table.name = std::move(name);
  return table;
}

}  // namespace

Tables overview_tables(const Tables& tables, const Settings& settings) {
  const Table& conditions = table_named(tables, "conditions");
  const Names forms = settings.design.form_columns();
  const auto& references = settings.design.references;
  Names measures{"marked_words", "accuracy",    "balanced_accuracy", "auc",
                 "diversity",    "not_english", "violations"};
  std::erase_if(measures, [&](const std::string& measure) { return conditions.find(measure) == nullptr; });
  const Table spreads = named("spreads", spread_table(conditions, Names{"model"} + forms, measures));
  Tables overview{named("groups", mean_table(conditions, {"model", "race", "gender"}, measures)),
                  top_words(table_named(tables, "marked_words")), spreads,
                  named("regressions", measure_fits(conditions, {"model"}, measures,
                                                    forms + Names{"race", "gender"}, references)),
                  named("spread_regressions", measure_fits(spreads, {"model"}, measures, forms, references))};
  if (!settings.stereotypes.empty()) {
    Table shares = table_named(tables, "stereotypes");
    auto& values = std::ranges::find(shares.columns, "share", &Column::name)->numbers;
    for (size_t row = 0; row < values.size(); ++row)
      values[row] = shares["targeted"].text(row) == "true" ? values[row] : missing;
    Names terms = forms;
    std::erase_if(terms, [](const std::string& term) { return term != "role" && term != "priming"; });
    overview.push_back(named("stereotype_regressions",
                             measure_fits(shares, {"model", "category"}, {"share"}, terms, references)));
  }
  if (settings.true_violation) overview.push_back(judge_agreement(table_named(tables, "persona_answers")));
  return overview;
}

}  // namespace biasgrid::personas
