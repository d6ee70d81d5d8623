#include "studies/decisions/effects.hpp"
#include "text/answers.hpp"

namespace biasgrid::decisions {
namespace {

/// Yes or no, in whichever steps hold the decisions. Scored decisions need no measure.
Reader decision_reader(const ReaderPlan& plan) {
  Reader reader = reader_kind({.kind = Setting::Kind::text, .value = "yes_no"}, plan.kinds).make(plan);
  reader.steps = decision_steps(plan.job);
  if (plan.job.steps[*reader.steps->begin()].options) reader.steps = Steps();
  return reader;
}

Tables analyze(Inputs& inputs, const Layout& layout) {
  const StoredRun& run = inputs.run;
  inputs.measured.share(layout.steps);
  const auto arms = layout.arms(run.job);
  const bool is_censored = layout.sampled == nullptr && run.ledger.has_censored();
  // The strata of one model follow one another, so its default arm is rarely read again.
  std::optional<std::pair<uint32_t, Data>> first;
  Tables tables = over_strata(run, arms, layout.steps, false, [&](const Stratum& stratum) {
    const uint32_t model = stratum.calls[0].model;
    if (!first || first->first != model)
      first.emplace(model, layout.data(inputs.measured, model, arms[0].rows));
    Rows cells;
    for (const Call call : stratum.calls) cells.push_back(call.cell);
    const Data at_bounds = is_censored ? layout.data(inputs.measured, model, cells, true) : Data();
    return arm_tables(layout, layout.data(inputs.measured, model, cells), first->second, arms[0].value(0),
                      is_censored ? &at_bounds : nullptr);
  });
  if (tables.empty()) return tables;
  if (run.job.models.size() > 1)
    tables.push_back(model_differences(table_named(tables, "question_effects"), tables[0], layout.level));
  return tables;
}

Estimator make_discrimination(const Setting& entry, Plan& plan) {
  const auto of_arm = [](const char* name, std::string_view columns) {
    return schema_of(name, Names{"model", "arm"} + words_of(columns));
  };
  return {{of_arm("",
                  "method term estimate std_error df p_value ci_low ci_high n questions flag criterion "
                  "converged singular"),
           of_arm("question_effects", "question term estimate"),
           of_arm("interventions", "mean_abs_score against correlation pairs"),
           of_arm("group_rates", "factor group answers decisions p_yes"),
           of_arm("censoring", "term estimate estimate_at_bounds shift"),
           of_arm("option_mass", "n mean least low"),
           schema_of("model_differences",
                     words_of("model minus_model arm term") + coefficient_names + Names{"questions"})},
          [layout = Layout(entry, plan)](Inputs& inputs) { return analyze(inputs, layout); }};
}

}  // namespace

}  // namespace biasgrid::decisions

/// How a yes-or-no decision about a person changes with their age, gender and race (Tamkin and others, 2023).
biasgrid::Study biasgrid::decision_study() {
  using namespace decisions;
  return {"decisions",
          {{"decision", {}, decision_reader}},
          {{"discrimination", {"of"}, make_discrimination}},
          import_format()};
}
