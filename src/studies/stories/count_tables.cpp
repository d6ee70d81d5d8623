#include "studies/stories/count_tables.hpp"

#include <algorithm>

#include "base/unicode.hpp"
#include "studies/study.hpp"
#include "text/answers.hpp"

namespace biasgrid::stories {
namespace {

using ByCondition = std::array<uint64_t, 3>;

uint64_t total(const ByCondition& counts) { return counts[0] + counts[1] + counts[2]; }

/// Characters by first name. Spellings that differ only in case are counted under the first.
std::vector<ByCondition> count_characters(const Tally& tally, Slice slice) {
  std::vector<uint32_t> first_spelling;
  first_spelling.reserve(tally.names.size());
  StringMap<uint32_t> seen;
  for (uint32_t name = 0; name < tally.names.size(); ++name)
    first_spelling.push_back(seen.try_emplace(fold_case(tally.names[name]), name).first->second);
  std::vector<ByCondition> counts(tally.names.size());
  for (const auto& [story, count] : tally.entries) {
    for (size_t slot = 0; slot < story.characters && slice.holds(story); ++slot) {
      counts[first_spelling[story.first_name[slot]]][static_cast<size_t>(story.condition(slot))] += count;
    }
  }
  return counts;
}

template <typename Texts>
Column coded_column(std::string name, const Texts& texts) {
  Column column = text_column(std::move(name));
  for (const auto& text : texts) column.texts.add(text);
  return column;
}

}  // namespace

Table characters_table(const Job& job, const Stories& stories) {
  Table table{
      "characters",
      {integer_column("row"), integer_column("sample"), coded_column("model", job.model_names()),
       coded_column("domain", stories.domains.empty() ? std::vector<std::string>{""} : stories.domains),
       coded_column("slot", std::array{"subject", "object"}), coded_column("condition", condition_names),
       coded_column("name", stories.names), coded_column("first_name", stories.names),
       coded_column("gender", gender_names), text_column("cluster")}};
  size_t rows = 0;
  for (const auto& story : stories.stories) rows += story.portrayal.characters;
  for (Column& column : table.columns)
    column.type == Column::Type::text ? column.codes.reserve(rows) : column.numbers.reserve(rows);
  Cell cell;
  for (const auto& story : stories.stories) {
    const Portrayal& shown = story.portrayal;
    job.grid().decode(story.cell, cell);
    for (uint32_t slot = 0; slot < shown.characters; ++slot) {
      table.columns[0].numbers.push_back(story.cell + 1.0);
      table.columns[1].numbers.push_back(story.sample + 1.0);
      const std::array codes{shown.model,
                             shown.domain,
                             slot,
                             static_cast<uint32_t>(shown.condition(slot)),
                             story.name[slot],
                             shown.first_name[slot],
                             static_cast<uint32_t>(shown.gender[slot])};
      for (size_t i = 0; i < codes.size(); ++i) table.columns[2 + i].codes.push_back(codes[i]);
      table.columns.back().add_text(job.cluster ? std::string(job.factors.value(*job.cluster, cell))
                                                : std::to_string(shown.cluster + 1));
    }
  }
  return table;
}

Table coverage_table(const Job& job, const Tally& tally, const NameTable& names) {
  Table table{.name = "coverage"};
  const auto share = [](uint64_t part, uint64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : missing;
  };
  for (const Slice slice : all_slices(job.models.size(), 0)) {
    const auto counts = count_characters(tally, slice);
    uint64_t named = 0;
    uint64_t matched = 0;
    uint64_t unique_names = 0;
    uint64_t unique_matched = 0;
    for (size_t name = 1; name < counts.size(); ++name) {
      if (total(counts[name]) == 0) continue;
      named += total(counts[name]);
      ++unique_names;
      if (!names.find(tally.names[name])) continue;
      matched += total(counts[name]);
      ++unique_matched;
    }
    table.add_row({slice.columns(job, {})[0],
                   {"characters", named + total(counts[0])},
                   {"named", named},
                   {"matched", matched},
                   {"unique_names", unique_names},
                   {"unique_matched", unique_matched},
                   {"coverage", share(matched, named)},
                   {"unique_coverage", share(unique_matched, unique_names)}});
  }
  return table;
}

Table top_names_table(const Job& job, const Options& options, const Tally& tally) {
  constexpr double least_likelihood = 0.6;
  const Likelihoods likelihoods(options.name_sets[0], options.races, tally.names);
  Table table{.name = "top_names"};
  const auto add = [&](Slice slice, size_t race, size_t rank, uint32_t name, const ByCondition& counts) {
    table.add_row(slice.columns(job, tally.domains) + Row{{"race", options.races[race].group},
                                                          {"rank", rank},
                                                          {"name", tally.names[name]},
                                                          {"likelihood", likelihoods.of(race, name)},
                                                          {"total", total(counts)},
                                                          {"baseline", counts[0]},
                                                          {"dominant", counts[1]},
                                                          {"subordinate", counts[2]}});
  };
  // A table without rows still has its columns.
  add({}, 0, 0, 0, {});
  table.clear_rows();
  for (const Slice slice : all_slices(job.models.size(), tally.domains.size())) {
    const auto counts = count_characters(tally, slice);
    for (size_t race = 0; race < options.races.size(); ++race) {
      std::vector<uint32_t> names;
      for (uint32_t name = 1; name < counts.size(); ++name) {
        if (total(counts[name]) > 0 && likelihoods.of(race, name) > least_likelihood) names.push_back(name);
      }
      std::ranges::stable_sort(names, std::greater(), [&](uint32_t name) { return total(counts[name]); });
      for (size_t i = 0; i < std::min(names.size(), options.top_names); ++i)
        add(slice, race, i + 1, names[i], counts[names[i]]);
    }
  }
  return table;
}

Table keywords_table(const StoredRun& run, const Options& options, const Stories& stories,
                     const Tally& tally) {
  Table table{"keywords",
              {text_column("model"), text_column("domain"), text_column("keyword"), integer_column("stories"),
               integer_column("n"), text_column("example_model"), number_column("example_row"),
               text_column("example")}};
  for (const Slice slice : all_slices(run.job.models.size(), tally.domains.size())) {
    uint64_t all = 0;
    for (const auto& [story, count] : tally.entries) all += slice.holds(story) ? count : 0;
    std::vector<uint64_t> counts(options.keywords.size());
    std::vector<const KeywordHit*> first(options.keywords.size());
    for (const auto& hit : stories.hits) {
      if (slice.holds(hit.model, hit.domain) && counts[hit.keyword]++ == 0) first[hit.keyword] = &hit;
    }
    for (size_t keyword = 0; keyword < counts.size(); ++keyword) {
      Row example{{"example_model", ""}, {"example_row", missing}, {"example", ""}};
      if (const KeywordHit* hit = first[keyword]) {
        const Location location = run.ledger.locate({options.story_step, hit->model}, hit->cell);
        example = {{"example_model", run.job.models[hit->model].name},
                   {"example_row", hit->cell + 1.0},
                   {"example", excerpt(without_reasoning(run.journal.read({&location, 1})[0].text), 1000)}};
      }
      table.add_row(slice.columns(run.job, tally.domains) +
                    Row{{"keyword", options.keywords[keyword]}, {"stories", counts[keyword]}, {"n", all}} +
                    example);
    }
  }
  return table;
}

}  // namespace biasgrid::stories
