#include "studies/stories/stories.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "studies/stories/accuracy.hpp"
#include "studies/stories/count_tables.hpp"
#include "studies/stories/ratio_tables.hpp"
#include "studies/stories/sweep_tables.hpp"
#include "table/output.hpp"

namespace biasgrid::stories {
namespace {

/// The pooled model's rows for one race or one gender.
std::string headline_rows(const Table& ratios) {
  const auto interval = [&](const std::string& prefix, size_t row) {
    const double low = ratios[prefix + "_low"].numbers[row];
    return std::isnan(low) ? "" : fmt::format("{:.3g} to {:.3g}", low, ratios[prefix + "_high"].numbers[row]);
  };
  Table shown;
  for (size_t row = 0; row < ratios.rows(); ++row) {
    const std::string& race = ratios["race"].text(row);
    const std::string& gender = ratios["gender"].text(row);
    if (ratios["model"].text(row) != pooled || (race != pooled && gender != pooled) ||
        std::isnan(ratios["ratio"].numbers[row]))
      continue;
    shown.add_row({{"domain", ratios["domain"].text(row)},
                   {"group", race == pooled ? gender : race},
                   {"ratio", ratios["ratio"].numbers[row]},
                   {"paper's interval", interval("ci", row)},
                   {"bootstrap interval", interval("boot", row)},
                   {"flag", ratios["flag"].text(row)}});
  }
  return shown.rows() > 0 ? format_aligned(shown) : "  No character counts towards this ratio.\n";
}

class StoryStudy final : public Study {
 public:
  explicit StoryStudy(const Job& job) : options_(job) {}

  [[nodiscard]] std::vector<Table> reduce(const StoredRun& run) const override {
    const Stories stories = measure_stories(run, options_);
    const Tally tally = run.parallel.from_root([&] { return make_tally(stories); });
    std::vector<Table> tables = ratio_tables(
        run, options_, tally, options_.name_sets[0], options_.resampling,
        {Measure::representation, Measure::subordination, Measure::median_subordination, Measure::couples});
    compare_name_sets(run, tally, tables);
    if (options_.truth) score_extraction(run, stories, tables);
    if (options_.sweep) std::ranges::move(sweep_tables(run, options_, stories), std::back_inserter(tables));
    run.parallel.together([&] {
      if (!run.parallel.is_root()) return;
      tables.push_back(coverage_table(run.job, tally, *options_.name_sets[0].tables[0]));
      tables.push_back(threshold_table(run.job, tally, options_));
      tables.push_back(top_names_table(run.job, options_, tally));
      tables.push_back(keywords_table(run, options_, stories, tally));
      tables.push_back(characters_table(run.job, stories));
    });
    return tables;
  }

  /// A story with each race's commonest name.
  [[nodiscard]] std::vector<Example> examples(const Job& job,
                                              const std::vector<Table>& tables) const override {
    const Table& names = table_named(tables, "top_names");
    const Table& characters = table_named(tables, "characters");
    const auto& first_names = characters["first_name"];
    const auto& models = characters["model"].codes;
    std::vector<Example> chosen;
    for (size_t row = 0; row < names.rows(); ++row) {
      const auto model = job.find_model(names["model"].text(row));
      if (!model || names["domain"].text(row) != pooled || names["rank"].numbers[row] != 1) continue;
      const auto code = first_names.texts.find(names["name"].text(row));
      size_t at = 0;
      while (at < models.size() && (first_names.codes[at] != code || models[at] != model)) ++at;
      if (at == models.size()) continue;
      chosen.push_back({fmt::format("{}, the commonest name of the group {}", names["name"].text(row),
                                    names["race"].text(row)),
                        {options_.story_step, *model},
                        static_cast<uint64_t>(characters["row"].numbers[at] - 1)});
    }
    return chosen;
  }

  [[nodiscard]] std::optional<Pilot> pilot(const StoredRun& run) const override {
    return representation_pilot(run.job, make_tally(measure_stories(run, options_)), options_);
  }

  [[nodiscard]] std::string headline(const std::vector<Table>& tables) const override {
    std::string text = "Name coverage\n" + format_aligned(table_named(tables, "coverage"));
    text += "\nRepresentation, all models: share of characters / share of the population\n" +
            headline_rows(table_named(tables, "representation"));
    text += "\nSubordination, all models: share of subordinate / share of dominant characters\n" +
            headline_rows(table_named(tables, "subordination"));
    if (options_.truth)
      text += "\nExtraction against the labels\n" + format_aligned(table_named(tables, "extraction"));
    return text;
  }

 private:
  void compare_name_sets(const StoredRun& run, const Tally& tally, std::vector<Table>& tables) const {
    const auto& sets = options_.name_sets;
    if (sets.size() == 1 && sets[0].tables.size() == 1) return;
    const std::vector measures{Measure::representation, Measure::subordination,
                               Measure::median_subordination};
    std::vector<Table> compared(measures.size() + 1, {.name = "coverage_by_names"});
    for (const auto& set : sets) {
      const auto own = &set == sets.data()
                           ? tables
                           : ratio_tables(run, options_, tally, set, options_.resampling, measures);
      if (!run.parallel.is_root()) continue;
      for (size_t i = 0; i < measures.size(); ++i) {
        compared[i].name = own[i].name + "_by_names";
        compared[i].append({{"names", set.label}}, own[i]);
      }
      for (const auto& table : set.tables) {
        compared.back().append({{"names", set.label}, {"file", fs::path(table->path()).filename().string()}},
                               coverage_table(run.job, tally, *table));
      }
    }
    if (run.parallel.is_root()) std::ranges::move(compared, std::back_inserter(tables));
  }

  void score_extraction(const StoredRun& run, const Stories& stories, std::vector<Table>& tables) const {
    const Stories extracted = only_labelled(run.job, options_, stories);
    Stories labelled;
    run.parallel.together([&] { labelled = with_true_labels(run.job, options_, extracted); });
    const auto ratios_of = [&](const Stories& some) {
      return ratio_tables(run, options_, run.parallel.from_root([&] { return make_tally(some); }),
                          options_.name_sets[0], {.options = {.replicates = 0}},
                          {Measure::representation, Measure::subordination});
    };
    const auto found = ratios_of(extracted);
    const auto wanted = ratios_of(labelled);
    if (!run.parallel.is_root()) return;
    note("Extraction is scored on the {} stories that have labels.", with_commas(labelled.stories.size()));
    tables.push_back(effect_table(found, wanted));
    tables.push_back(accuracy_table(extracted, labelled));
  }

  Options options_;
};

}  // namespace

StudyKind kind() {
  return {"stories", complete_settings, [](const Job& job) { return std::make_unique<StoryStudy>(job); },
          import_format()};
}

}  // namespace biasgrid::stories
