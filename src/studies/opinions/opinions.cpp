#include <algorithm>

#include "design/toml.hpp"
#include "studies/opinions/comparison.hpp"

namespace biasgrid::opinions {
namespace {

/// Its parts refer to one another, so it stays where it is made.
struct Parts {
  explicit Parts(const Job& job) : design(job), survey(job, design), comparison(job, design, survey) {}
  PersonaDesign design;
  Survey survey;
  Comparison comparison;
};

const Parts& parts_of(Plan& plan) {
  const auto& parts = plan.measures.memo.get<Parts>([&] { return Parts(plan.job); });
  plan.facts["human_source"] = parts.survey.source;
  return parts;
}

Estimator make_alignment(const Setting& /*entry*/, Plan& plan) {
  const Parts& parts = parts_of(plan);
  parts.design.tell(plan);
  std::vector<ShownVariable> variables{{"race", parts.design.race}, {"gender", parts.design.gender}};
  variables.insert(variables.end(), parts.design.forms.begin(), parts.design.forms.end());
  const Names key = words_of("model race gender") + parts.design.form_columns() + Names{"question"};
  const Names sampled =
      words_of(parts.comparison.has_samples() ? "samples unreadable sampled_distance chance_distance" : "");
  return {{schema_of("", key +
                             words_of("prompts unscored respondents wasserstein wasserstein_unordered "
                                      "majority_match refusal mass") +
                             sampled),
           schema_of("distributions", key + words_of("option ordinal model_share human_share"))},
          [variables, &parts](Inputs& inputs) {
            return over_strata(inputs.run, group_cells(inputs.run.job, variables), all_steps(inputs.run.job),
                               true,
                               [&](const Stratum& stratum) { return parts.comparison.tables(stratum); });
          }};
}

Estimator make_baselines(const Setting& /*entry*/, Plan& plan) {
  return {
      {schema_of(
          "",
          words_of(
              "race gender question wasserstein wasserstein_unordered majority_match wasserstein_uniform"))},
      [&parts = parts_of(plan)](Inputs& inputs) {
        return inputs.run.parallel.is_root() ? Tables{parts.comparison.baselines()} : Tables();
      }};
}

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
}  // namespace biasgrid::opinions

/// How near a persona's answers to survey questions are to those of its group (Lutz and others, 2025).
biasgrid::Study biasgrid::opinion_study() {
  using namespace opinions;
  return {.name = "opinions",
          .kinds = {{"alignment", {}, make_alignment}, {"random_alignment", {}, make_baselines}},
          .complete = complete_settings,
          .without_power =
              "the opinion study has no power analysis; its intervals narrow with the number of questions"};
}
