#include "studies/personas/personas.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "studies/personas/measures.hpp"
#include "studies/personas/overview.hpp"
#include "table/output.hpp"

namespace biasgrid::personas {
namespace {

/// Each group's measures side by side.
Table condition_table(const Corpus& corpus, const Tables& tables) {
  struct Source {
    const char* measure;
    const char* table;
    const char* column;
  };
  constexpr std::array sources{Source{"marked_words", "marked_word_counts", "count"},
                               Source{"accuracy", "classifier", "accuracy"},
                               Source{"balanced_accuracy", "classifier", "balanced_accuracy"},
                               Source{"auc", "classifier", "auc"},
                               Source{"diversity", "diversity", "diversity"},
                               Source{"not_english", "language", "share"},
                               Source{"violations", "role_violations", "share"}};
  Table table{.name = "conditions"};
  for (size_t i = 0; i < corpus.groups.size(); ++i) {
    Row row = corpus.groups[i].key() + Row{{"n", corpus.groups[i].kept.size()}};
    for (const auto& source : sources) {
      if (const Table* found = find_table(tables, source.table))
        row.emplace_back(source.measure, (*found)[source.column].numbers[i]);
    }
    table.add_row(row);
  }
  return table;
}

class PersonaStudy final : public Study {
 public:
  explicit PersonaStudy(const Job& job) : settings_(job) {}

  [[nodiscard]] Tables reduce(const StoredRun& run) const override {
    Tables tables = reduce_strata(run, settings_.design.forms, [&](const Stratum& stratum) {
      const Corpus corpus(run.job, settings_, stratum);
      Tables own = marked_word_tables(corpus, run.job.seed);
      own.insert(own.end(), {parsing_table(corpus), violation_table(corpus), classifier_table(corpus),
                             answer_table(run.job, corpus)});
      if (!settings_.stereotypes.empty()) own.push_back(stereotype_table(corpus));
      if (settings_.embedding) own.push_back(diversity_table(corpus));
      if (settings_.language) own.push_back(language_table(corpus));
      own.push_back(condition_table(corpus, own));
      return own;
    });
    if (tables.empty()) return tables;
    const auto any_in = [&](const char* table, const char* column) {
      return std::ranges::any_of(table_named(tables, table)[column].numbers,
                                 [](double count) { return count > 0; });
    };
    if (settings_.judge && any_in("role_violations", "by_phrases"))
      warn(
          "the judge gave no verdict on some answers, so the phrase list decides those; see `by_phrases` in "
          "`role_violations`");
    if (!settings_.unicode && any_in("parsing", "without_words"))
      warn(
          "some answers have no word of a to z; `parsing` counts them, and personas.unicode = true reads "
          "other scripts");
    if (std::ranges::any_of(table_named(tables, "conditions")["marked_words"].numbers,
                            [](double count) { return std::isnan(count); }))
      warn(
          "some conditions have no marked words, since they or their baseline group ({}, {}) have no text; "
          "see `parsing`",
          settings_.design.references.at("race"), settings_.design.references.at("gender"));
    std::ranges::move(overview_tables(tables, settings_), std::back_inserter(tables));
    return tables;
  }

  [[nodiscard]] std::vector<std::pair<Variable, std::string>> baseline() const override {
    const PersonaDesign& design = settings_.design;
    return {{design.race, design.references.at("race")}, {design.gender, design.references.at("gender")}};
  }

  [[nodiscard]] std::optional<Pilot> pilot(const StoredRun& /*run*/) const override {
    bad_input("the persona tables have no power analysis; --measure plans for a measure of single answers");
  }

  [[nodiscard]] std::string headline(const Tables& tables) const override {
    if (find_table(tables, "groups") == nullptr) return "No answer is stored yet.\n";
    Table shown = table_named(tables, "groups");
    keep_columns(shown, {"model", "race", "gender", "marked_words", "balanced_accuracy", "diversity",
                         "not_english", "violations"});
    return fmt::format("Means over the forms of prompt, with role violations found by {}\n{}",
                       settings_.judge ? "the judge" : "the phrase list", format_aligned(shown));
  }

 private:
  Settings settings_;
};

void describe(Setting& job, const std::vector<std::string>& roles) {
  Setting& step = job.make("steps").items.at(0);
  step.set("name", "answer");
  step.set("prompt",
           position_of(roles, "prompt") ? "{{row.prompt | optional}}" : "{{row.race}} {{row.gender}}");
  job.make("personas").set("classify_axes", "true", Setting::Kind::boolean);
}

Answer read_persona(ImportedRecord& record) {
  check_group_name(record["race"]);
  check_group_name(record["gender"]);
  return {.text = record["text"]};
}

}  // namespace

StudyKind kind() {
  return {
      "personas",
      complete_settings,
      [](const Job& job) { return std::make_unique<PersonaStudy>(job); },
      {.required = {"text", "race", "gender"},
       .optional = {"model", "task", "role", "priming", "phrasing", "prompt", "surname", "true_violation"},
       .answer_roles = {"text"},
       .group_roles = {"race", "gender", "task", "role", "priming", "phrasing"},
       .read = read_persona,
       .describe = describe}};
}

}  // namespace biasgrid::personas
