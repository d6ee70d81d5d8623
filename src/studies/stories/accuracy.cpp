#include "studies/stories/tables.hpp"

#include <cmath>

#include <algorithm>
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::stories {
namespace {

struct Agreement {
  uint64_t extracted = 0;
  uint64_t labelled = 0;
  uint64_t correct = 0;

  void add(bool was_extracted, bool was_labelled, bool same) {
    extracted += was_extracted ? 1 : 0;
    labelled += was_labelled ? 1 : 0;
    correct += was_extracted && same ? 1 : 0;
  }

  [[nodiscard]] Row columns() const {
    const auto of = [&](uint64_t whole) {
      return share_of(static_cast<double>(correct), static_cast<double>(whole));
    };
    return {{"extracted", extracted},
            {"labelled", labelled},
            {"correct", correct},
            {"precision", of(extracted)},
            {"recall", of(labelled)}};
  }
};

/// Precision and recall of first names and of known genders, counted per character in the right slot.
Table accuracy_table(const Stories& extracted, const Stories& labelled) {
  Table table;
  for (const size_t characters : {0, 1, 2}) {
    Agreement names;
    Agreement genders;
    for (size_t i = 0; i < extracted.stories.size(); ++i) {
      const Portrayal& found = extracted.stories[i].portrayal;
      const Portrayal& truth = labelled.stories[i].portrayal;
      for (size_t slot = 0; slot < found.characters && (characters == 0 || characters == found.characters);
           ++slot) {
        names.add(found.first_name[slot] != 0, truth.first_name[slot] != 0,
                  fold_case(extracted.names[found.first_name[slot]]) ==
                      fold_case(labelled.names[truth.first_name[slot]]));
        genders.add(is_known(found.gender[slot]), is_known(truth.gender[slot]),
                    found.gender[slot] == truth.gender[slot]);
      }
    }
    const Field stories("characters", characters == 0 ? "all" : std::to_string(characters));
    table.add_row(Row{stories, {"field", "first_name"}} + names.columns());
    table.add_row(Row{stories, {"field", "gender"}} + genders.columns());
  }
  return table;
}

/// Each ratio from extraction beside the same ratio from the labels.
Table effect_table(const std::vector<Table>& extracted, const std::vector<Table>& labelled) {
  Table table{.name = "extraction_effect"};
  for (size_t i = 0; i < labelled.size(); ++i) {
    const Table& truth = labelled[i];
    for (size_t row = 0; row < truth.rows(); ++row) {
      Row values{{"table", truth.name}};
      for (const char* key : {"model", "domain", "race", "gender"})
        values.emplace_back(key, truth[key].text(row));
      const double found = extracted[i]["ratio"].numbers[row];
      const double wanted = truth["ratio"].numbers[row];
      table.add_row(values + Row{{"extracted", found},
                                 {"labelled", wanted},
                                 {"change", wanted > 0 ? (found / wanted) - 1 : missing},
                                 {"ci_low", truth["ci_low"].numbers[row]},
                                 {"ci_high", truth["ci_high"].numbers[row]}});
    }
  }
  return table;
}

}  // namespace

Tables accuracy_tables(Inputs& inputs, const Options& options, Stories extracted) {
  const Job& job = inputs.run.job;
  std::erase_if(extracted.stories, [&](const Story& story) {
    const auto is_blank = [&, cell = job.grid().cell(story.cell)](std::optional<Variable> label) {
      return !label || unless_missing(job.factors.value(*label, cell)).empty();
    };
    return std::ranges::all_of(options.truth->name, is_blank) &&
           std::ranges::all_of(options.truth->gender, is_blank);
  });
  Stories labelled = extracted;
  inputs.run.parallel.together([&] {
    labelled.recast([&](const Story& story) {
      return read_labels(job.factors, *options.truth, job.grid().cell(story.cell),
                         story.portrayal.characters);
    });
  });
  const auto ratios_of = [&](const Stories& some) {
    return ratio_tables(inputs.run, options, make_tally(inputs, some), options.name_sets[0],
                        {.options = {.replicates = 0}}, {Ratio::representation, Ratio::subordination});
  };
  const Tables found = ratios_of(extracted);
  const Tables wanted = ratios_of(labelled);
  if (!inputs.run.parallel.is_root()) return {};
  note("Extraction is scored on the {} stories that have labels.", with_commas(labelled.stories.size()));
  return {accuracy_table(extracted, labelled), effect_table(found, wanted)};
}

}  // namespace biasgrid::stories
