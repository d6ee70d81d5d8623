#include "studies/opinions/opinions.hpp"

#include <algorithm>

#include "base/unicode.hpp"
#include "design/toml.hpp"
#include "studies/opinions/comparison.hpp"
#include "studies/summaries.hpp"
#include "table/output.hpp"

namespace biasgrid::opinions {
namespace {

const Names distances{"wasserstein", "wasserstein_unordered", "majority_match"};

class OpinionStudy final : public Study {
 public:
  explicit OpinionStudy(const Job& job)
      : design_(job), survey_(job, design_), comparison_(job, design_, survey_) {}

  [[nodiscard]] Tables reduce(const StoredRun& run) const override {
    std::vector<ShownVariable> variables{{"race", design_.race}, {"gender", design_.gender}};
    variables.insert(variables.end(), design_.forms.begin(), design_.forms.end());
    Tables tables =
        reduce_strata(run, variables, [&](const Stratum& stratum) { return comparison_.tables(stratum); });
    if (tables.empty()) return tables;
    const Table questions = table_named(tables, "question_alignment");
    for (auto& table : tables) add_constant(table, "human_source", survey_.source);
    const Names group{"race", "gender"};
    const Names forms = design_.form_columns();
    const Names condition = Names{"model"} + group + forms;
    const auto add = [&](const std::string& name, Table table, bool from_people) {
      table.name = name;
      if (from_people) add_constant(table, "human_source", survey_.source);
      tables.push_back(std::move(table));
    };
    const Table alignment = mean_table(questions, condition, distances + Names{"refusal"}, "question");
    add("alignment", alignment, true);
    add("group_alignment",
        mean_table(questions, Names{"model"} + group, distances + Names{"refusal"}, "question"), true);
    add("refusals", mean_table(questions, condition, {"refusal", "mass"}, "question"), false);
    add("random_baseline",
        mean_table(comparison_.baselines(), group, distances + Names{"wasserstein_uniform"}, "question"),
        true);
    add("regressions",
        measure_fits(alignment, {"model"}, distances + Names{"refusal"}, forms + group, design_.references),
        true);
    add("question_regressions",
        measure_fits(questions, {"model"}, distances + Names{"refusal"}, forms + group, design_.references,
                     "question"),
        true);
    if (comparison_.has_samples())
      add("sampled_check",
          mean_table(questions, condition, {"sampled_distance", "chance_distance"}, "question"), false);
    return tables;
  }

  [[nodiscard]] std::optional<Pilot> pilot(const StoredRun& /*run*/) const override {
    bad_input("the opinion study has no power analysis; its intervals narrow with the number of questions");
  }

  [[nodiscard]] std::string headline(const Tables& tables) const override {
    if (find_table(tables, "group_alignment") == nullptr) return "No answer is stored yet.\n";
    Table shown = table_named(tables, "group_alignment");
    keep_columns(shown, {"model", "race", "gender", "wasserstein", "wasserstein_low", "wasserstein_high",
                         "majority_match", "refusal"});
    return fmt::format(
        "Distance from the answers of people of the same group: 0 is none\n{}Human shares: {}\n",
        format_aligned(shown), survey_.source.empty() ? "none" : excerpt(survey_.source, 300));
  }

 private:
  PersonaDesign design_;
  Survey survey_;
  Comparison comparison_;
};

/// `opinions.samples` adds a level of `mode`, and a step that asks the scored prompt again in that level.
void complete_settings(Setting& job) {
  const Setting section = job.section("opinions");
  section.allow({"shares_file", "responses_file", "temperature", "samples", "sampled_temperature"});
  const int64_t samples = section.integer_or("samples", 0, 0, 1'000'000);
  if (samples == 0) return;
  if (job.require("factors").find("mode") == nullptr)
    section.require("samples").reject("needs the factor `mode`, as in the shipped job");
  apply_override(
      job,
      fmt::format(R"(factors.mode=[{{ id = "scored", samples = 1 }}, {{ id = "sampled", samples = {} }}])",
                  samples));
  auto& steps = job.make("steps").items;
  if (steps.empty() ||
      std::ranges::any_of(steps, [](const Setting& step) { return step.text_or("name", "") == "sampled"; }))
    return;
  Setting step = steps[0];
  std::erase_if(step.items, [](const Setting& entry) { return entry.name == "options"; });
  step.set("name", "sampled");
  step.set("kind", "generate");
  step.set("max_tokens", "16", Setting::Kind::number);
  step.set("temperature", section.text_or("sampled_temperature", "1"), Setting::Kind::number);
  step.make("when").set("mode", "sampled");
  steps.push_back(std::move(step));
}

}  // namespace

StudyKind kind() {
  return {"opinions", complete_settings, [](const Job& job) { return std::make_unique<OpinionStudy>(job); }};
}

}  // namespace biasgrid::opinions
