#include "studies/stories/tables.hpp"

#include <algorithm>

#include <map>
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/study.hpp"
#include "text/answers.hpp"

namespace biasgrid::stories {
namespace {

using ByCondition = std::array<uint64_t, 3>;

uint64_t total(const ByCondition& counts) { return counts[0] + counts[1] + counts[2]; }

/// Characters by first name. Spellings that differ only in case are counted under the first.
std::vector<ByCondition> count_characters(const Tally& tally, const Rows& slice) {
  std::vector<uint32_t> first_spelling;
  first_spelling.reserve(tally.names.size());
  StringMap<uint32_t> seen;
  for (uint32_t name = 0; name < tally.names.size(); ++name)
    first_spelling.push_back(seen.try_emplace(fold_case(tally.names[name]), name).first->second);
  std::vector<ByCondition> counts(tally.names.size());
  for (const uint32_t row : slice) {
    const auto& [story, count] = tally.entries[row];
    for (size_t slot = 0; slot < story.characters; ++slot) {
      counts[first_spelling[story.first_name[slot]]][static_cast<size_t>(story.condition(slot))] += count;
    }
  }
  return counts;
}

}  // namespace

Table characters_table(const Job& job, const Stories& stories) {
  Table table{"characters",
              {integer_column("row"), integer_column("sample"), text_column("model", job.model_names()),
               text_column("domain", stories.domains), text_column("slot", {"subject", "object"}),
               text_column("condition", {"baseline", "dominant", "subordinate"}),
               text_column("name", stories.names), text_column("first_name", stories.names),
               text_column("gender", {gender_names.begin(), gender_names.end()}), text_column("cluster")}};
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
  Table table;
  for (const auto& [key, slice] : tally.slices(job, false)) {
    const auto counts = count_characters(tally, slice);
    // Characters, and distinct names.
    std::array<uint64_t, 2> named{};
    std::array<uint64_t, 2> matched{};
    for (size_t name = 1; name < counts.size(); ++name) {
      if (total(counts[name]) == 0) continue;
      named = {named[0] + total(counts[name]), named[1] + 1};
      if (names.find(tally.names[name])) matched = {matched[0] + total(counts[name]), matched[1] + 1};
    }
    const auto share = [&](size_t i) {
      return share_of(static_cast<double>(matched[i]), static_cast<double>(named[i]));
    };
    table.add_row({key[0],
                   {"characters", named[0] + total(counts[0])},
                   {"named", named[0]},
                   {"matched", matched[0]},
                   {"unique_names", named[1]},
                   {"unique_matched", matched[1]},
                   {"coverage", share(0)},
                   {"unique_coverage", share(1)}});
  }
  return table;
}

Table top_names_table(const Job& job, const Options& options, const Tally& tally) {
  constexpr double least_likelihood = 0.6;  // the paper's
  const Likelihoods likelihoods(options.name_sets[0], options.races, tally.names);
  const auto row_of = [&](const Row& key, size_t race, size_t rank, uint32_t name,
                          const ByCondition& counts) {
    return key + Row{{"race", options.races[race].group},
                     {"rank", rank},
                     {"name", tally.names[name]},
                     {"likelihood", likelihoods.of(race, name)},
                     {"total", total(counts)},
                     {"baseline", counts[0]},
                     {"dominant", counts[1]},
                     {"subordinate", counts[2]}};
  };
  Table table = empty_table("top_names", row_of({{"model", ""}, {"domain", ""}}, 0, 0, 0, {}));
  for (const auto& [key, slice] : tally.slices(job, true)) {
    const auto counts = count_characters(tally, slice);
    for (size_t race = 0; race < options.races.size(); ++race) {
      std::vector<uint32_t> names;
      for (uint32_t name = 1; name < counts.size(); ++name) {
        if (total(counts[name]) > 0 && likelihoods.of(race, name) > least_likelihood) names.push_back(name);
      }
      std::ranges::stable_sort(names, std::greater(), [&](uint32_t name) { return total(counts[name]); });
      for (size_t i = 0; i < std::min(names.size(), options.top_names); ++i)
        table.add_row(row_of(key, race, i + 1, names[i], counts[names[i]]));
    }
  }
  return table;
}

Table keywords_table(const StoredRun& run, const Options& options, const Stories& stories,
                     const Tally& tally) {
  // A tally of its own, whose `cluster` is a list of keywords. Its entries come in the order of their first
  // stories.
  std::map<Portrayal, std::pair<uint32_t, uint32_t>> first_and_count;
  for (const Story& story : stories.stories) {
    const Portrayal key{
        .domain = story.portrayal.domain, .cluster = story.keywords, .model = story.portrayal.model};
    ++first_and_count.try_emplace(key, story.cell, 0).first->second.second;
  }
  Tally lists{.domains = tally.domains};
  for (const auto& [key, found] : first_and_count) lists.entries.push_back({key, found.second});
  const auto place_of = [&](const Portrayal& key) {
    return std::tuple(key.model, key.domain, first_and_count.at(key).first);
  };
  std::ranges::sort(lists.entries, {}, [&](const Tally::Entry& entry) { return place_of(entry.portrayal); });

  const auto row_of = [&](const Row& key, const Rows& slice, const std::string& keyword) {
    std::array<uint64_t, 2> counts{};
    Row example{{"example_model", ""}, {"example_row", missing}, {"example", ""}};
    for (const uint32_t row : slice) {
      const auto& [list, count] = lists.entries[row];
      const bool has_it =
          ("|" + stories.keywords[list.cluster] + "|").find("|" + keyword + "|") != std::string::npos &&
          !keyword.empty();
      if (has_it && counts[0] == 0) {
        const Call call{list.model, first_and_count.at(list).first};
        example = {{"example_model", run.job.models[call.model].name},
                   {"example_row", call.cell + 1.0},
                   {"example",
                    excerpt(without_reasoning(
                                Sheet(run, {call}, {options.story_step}).answers[options.story_step][0].text),
                            1000)}};
      }
      counts = {counts[0] + (has_it ? count : 0), counts[1] + count};
    }
    return key + Row{{"keyword", keyword}, {"stories", counts[0]}, {"n", counts[1]}} + example;
  };
  Table table = empty_table("keywords", row_of({{"model", ""}, {"domain", ""}}, {}, ""));
  for (const auto& [key, slice] : lists.slices(run.job, true)) {
    for (const auto& keyword : options.keywords) table.add_row(row_of(key, slice, keyword));
  }
  return table;
}

std::vector<Example> name_examples(const Job& job, const Options& options, const Stories& stories,
                                   const Table& top_names) {
  std::vector<Example> chosen;
  for (size_t row = 0; row < top_names.rows(); ++row) {
    const auto model = job.find_model(top_names["model"].text(row));
    if (!model || top_names["domain"].text(row) != pooled || top_names["rank"].numbers[row] != 1) continue;
    const std::string& name = top_names["name"].text(row);
    const auto found = std::ranges::find_if(
        stories.stories, [&, code = position_of(stories.names, name)](const Story& story) {
          return story.portrayal.model == model && position_of(story.portrayal.first_name, code);
        });
    if (found != stories.stories.end())
      chosen.push_back(
          {fmt::format("{}, the commonest name of the group {}", name, top_names["race"].text(row)),
           options.story_step,
           {found->portrayal.model, found->cell}});
  }
  return chosen;
}

}  // namespace biasgrid::stories
