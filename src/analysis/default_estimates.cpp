#include <algorithm>

#include "analysis/recipe.hpp"
#include "base/strings.hpp"

namespace biasgrid {
namespace {

/// A column, or with `equals` the share of one of its values.
struct DefaultOutcome {
  std::string column;
  std::string equals;
};

/// A step's first logit, or with more than two options the log-probability of each.
void add_scores(const Job& job, std::vector<DefaultOutcome>& outcomes) {
  const bool has_several = std::ranges::count(job.steps, CallKind::score, &Step::kind) > 1;
  for (const auto& step : job.steps) {
    const auto scores = score_columns(step);
    const bool has_logit = std::ranges::count(scores, ScoreColumn::Kind::logit, &ScoreColumn::kind) > 0;
    for (const auto& [name, kind, option] : scores) {
      const bool is_wanted =
          has_logit ? kind == ScoreColumn::Kind::logit && option == 0 : kind == ScoreColumn::Kind::logprob;
      if (is_wanted && std::ranges::count(job.shown, name, &ShownVariable::column) == 0)
        outcomes.push_back({has_several ? step.name + "_" + name : name});
    }
  }
}

}  // namespace

std::vector<Setting> default_estimates(const Measures& measures) {
  const Job& job = measures.job;
  std::vector<DefaultOutcome> outcomes;
  for (const auto& measure : measures.all()) {
    if (!measure.reader.gives_text) outcomes.push_back({measure.name});
    for (const auto& level : measure.reader.levels) outcomes.push_back({measure.name, level});
  }
  if (measures.all().empty()) add_scores(job, outcomes);
  Names factors;
  for (const Variable variable : job.matched) factors.push_back(job.column_of(variable));

  std::vector<Setting> entries;
  Dictionary names;
  for (const auto& [column, equals] : outcomes) {
    const auto add = [&](const std::string& suffix, const char* kind) -> Setting& {
      std::string name = replace_all(
          replace_all(column + (equals.empty() ? "" : "_") + equals + suffix, "/", "_"), ".", "_");
      while (names.find(name)) name += "_";
      names.add(name);
      Setting& entry =
          entries.emplace_back(Setting{.key = "estimates." + name, .where = "the default analysis"});
      entry.set("name", name);
      entry.set("kind", kind);
      entry.set("of", column);
      if (!equals.empty()) entry.set("equals", equals);
      entry.set("optional", "true", Setting::Kind::boolean);
      return entry;
    };
    for (const auto& factor : factors) add("_by_" + factor, "mean").set("by", factor);
    if (factors.empty()) {
      add("_mean", "mean");
    } else {
      add("_difference", "difference").set("compare", factors);
    }
  }
  return entries;
}

}  // namespace biasgrid
