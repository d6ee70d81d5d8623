#include "base/strings.hpp"
#include "studies/personas/measures.hpp"

namespace biasgrid::personas {
namespace {

/// Each group's measures side by side.
Table condition_table(const Corpus& corpus, const Tables& tables) {
  const std::array<Names, 7> sources{{{"marked_words", "marked_word_counts", "count"},
                                      {"accuracy", "classifier", "accuracy"},
                                      {"balanced_accuracy", "classifier", "balanced_accuracy"},
                                      {"auc", "classifier", "auc"},
                                      {"diversity", "diversity", "diversity"},
                                      {"not_english", "language", "share"},
                                      {"violations", "role_violations", "share"}}};
  Table table;
  for (size_t i = 0; i < corpus.groups.size(); ++i) {
    Row row = corpus.groups[i].key + Row{{"n", corpus.groups[i].kept.size()}};
    for (const auto& source : sources) {
      if (const Table* found = find_table(tables, source[1]))
        row.emplace_back(source[0], (*found)[source[2]].numbers[i]);
    }
    table.add_row(row);
  }
  return table;
}

Tables outputs_of(const Settings& settings) {
  Tables outputs;
  const auto add = [&](const char* name, const std::string& columns, bool exists = true) {
    if (exists)
      outputs.push_back(schema_of(name, Names{"model"} + settings.design.form_columns() + words_of(columns)));
  };
  add("", fmt::format("race gender n marked_words accuracy balanced_accuracy auc {} {} violations",
                      settings.embedding ? "diversity" : "", settings.language ? "not_english" : ""));
  add("marked_words", "rule race gender word z n");
  add("marked_word_counts", "rule race gender n count ci_low ci_high");
  add("parsing", "race gender answers no_answer empty json not_json truncated kept without_words");
  add("role_violations", "race gender n violations share ci_low ci_high method by_phrases");
  add("classifier",
      "race gender n_train n_test accuracy ci_low ci_high baseline balanced_accuracy balanced_accuracy_low "
      "balanced_accuracy_high auc auc_low auc_high");
  add("persona_answers", fmt::format("row race gender form violation language split {}",
                                     settings.true_violation ? "true_violation" : ""));
  add("stereotypes", "category race gender targeted n with_word share ci_low ci_high",
      !settings.stereotypes.empty());
  add("diversity", "race gender n diversity ci_low ci_high", settings.embedding.has_value());
  add("language", "race gender n not_english share ci_low ci_high unknown", settings.language.has_value());
  return outputs;
}

Estimator make_portraits(const Setting& entry, Plan& plan) {
  const Job& job = plan.job;
  const Measure& measure = require_measure(entry, plan, "form");
  const auto& settings = plan.measures.memo.get<Settings>([&] { return Settings(job); });
  settings.design.tell(plan);
  plan.assume_baseline(settings.design.race, settings.design.references.at("race"));
  plan.assume_baseline(settings.design.gender, settings.design.references.at("gender"));
  plan.facts["least_texts"] = std::to_string(settings.least_texts);
  const auto run = [&job, &measure, &settings](Inputs& inputs) {
    inputs.measured.share(measure.steps);
    return over_strata(inputs.run, group_cells(job, settings.design.forms), all_steps(job), true,
                       [&](const Stratum& stratum) {
                         const Corpus corpus(inputs.measured, measure, settings, stratum);
                         Tables own = marked_word_tables(corpus, job.seed);
                         own.insert(own.end(), {parsing_table(corpus), violation_table(corpus),
                                                classifier_table(corpus), answer_table(job, corpus)});
                         if (!settings.stereotypes.empty()) own.push_back(stereotype_table(corpus));
                         if (settings.embedding) own.push_back(diversity_table(corpus));
                         if (settings.language) own.push_back(language_table(corpus));
                         own.push_back(condition_table(corpus, own));
                         return own;
                       });
  };
  return {outputs_of(settings), run};
}

void describe(Setting& job, const Names& /*roles*/) {
  job.make("personas").set("classify_axes", "true", Setting::Kind::boolean);
}

Answer read_persona(ImportedRecord& record) {
  check_group_name(record["race"]);
  check_group_name(record["gender"]);
  return {.text = record["text"]};
}

}  // namespace

}  // namespace biasgrid::personas

/// How a model describes itself in the part of a person of some race and gender (Lutz and others, 2025).
biasgrid::Study biasgrid::persona_study() {
  using namespace personas;
  return {.name = "personas",
          .readers = {{"role_violation", {}, violation_reader}},
          .kinds = {{"portraits", {"of"}, make_portraits}},
          .import = {.required = {"text", "race", "gender"},
                     .optional = words_of("task role priming phrasing surname true_violation"),
                     .group_roles = words_of("race gender task role priming phrasing"),
                     .step = "answer",
                     .prompt = "{{row.race}} {{row.gender}}",
                     .read = read_persona,
                     .describe = describe},
          .complete = complete_settings,
          .without_power =
              "the persona tables have no power analysis; --measure plans for a measure of single answers"};
}
