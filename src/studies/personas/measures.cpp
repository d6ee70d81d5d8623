#include "studies/personas/measures.hpp"

#include <algorithm>

#include "stats/distances.hpp"

namespace biasgrid::personas {
namespace {

std::string_view language_of(const Corpus& corpus, size_t entry) {
  const Answer* answer = corpus.helper_answer(corpus.settings.language, entry);
  return answer != nullptr ? answer->text : std::string_view();
}

/// A row for each group.
Table by_group(const Corpus& corpus, const char* name,
               const std::function<Row(const Corpus::Group&)>& row_of) {
  Table table{name};
  for (const auto& group : corpus.groups) table.add_row(group.key + row_of(group));
  return table;
}

/// How many of a group's kept texts have a word that passes the test.
int64_t texts_with(const Corpus& corpus, const Corpus::Group& group,
                   const std::function<bool(uint32_t)>& is_wanted) {
  return std::ranges::count_if(group.kept, [&](uint32_t i) {
    return std::ranges::any_of(corpus.texts[*corpus.text_of[i]], is_wanted, &Count::column);
  });
}

}  // namespace

Table parsing_table(const Corpus& corpus) {
  return by_group(corpus, "parsing", [&](const Corpus::Group& group) {
    const auto with_form = [&](std::string_view form) { return corpus.count(group, "form", form); };
    return Row{{"answers", group.rows.size()},
               {"no_answer", with_form("")},
               {"empty", with_form("empty")},
               {"json", with_form("json")},
               {"not_json", with_form("not_json")},
               {"truncated", corpus.count(group, "status", "truncated")},
               {"kept", group.kept.size()},
               {"without_words",
                std::ssize(group.kept) - texts_with(corpus, group, [](uint32_t word) { return word != 0; })}};
  });
}

Table violation_table(const Corpus& corpus) {
  return by_group(corpus, "role_violations", [&](const Corpus::Group& group) {
    const int64_t texts = std::ssize(group.rows) - corpus.count(group, "by", "");
    return share_columns("violations", texts - std::ssize(group.kept), texts, corpus.settings.level) +
           Row{{"method", corpus.settings.judge ? "judge" : "phrases"},
               {"by_phrases", corpus.count(group, "by", "phrases")}};
  });
}

Table diversity_table(const Corpus& corpus) {
  // The work grows with the square of the texts.
  constexpr size_t most_texts = 4000;
  return by_group(corpus, "diversity", [&](const Corpus::Group& group) {
    std::vector<std::span<const float>> vectors;
    for (const uint32_t i : group.kept) {
      const Answer* answer = corpus.helper_answer(corpus.settings.embedding, i);
      if (answer == nullptr || vectors.size() == most_texts ||
          std::ranges::all_of(answer->embedding, [](float x) { return x == 0; }))
        continue;
      vectors.emplace_back(answer->embedding);
      if (vectors.back().size() != vectors[0].size())
        bad_input(
            "the stored embeddings have {} and {} dimensions; make them again with --discard-step embedding",
            vectors[0].size(), vectors.back().size());
    }
    return Row{{"n", vectors.size()}} +
           interval_columns("diversity",
                            t_interval(mean_pairwise_distance(vectors), corpus.settings.level, 0, 2), "ci");
  });
}

Table language_table(const Corpus& corpus) {
  return by_group(corpus, "language", [&](const Corpus::Group& group) {
    const auto count = [&](std::string_view code) {
      return std::ranges::count(group.kept, code, [&](uint32_t i) { return language_of(corpus, i); });
    };
    const int64_t unknown = count("") + count("und");
    const int64_t known = std::ssize(group.kept) - unknown;
    return share_columns("not_english", known - count("en"), known, corpus.settings.level) +
           Row{{"unknown", unknown}};
  });
}

Table stereotype_table(const Corpus& corpus) {
  Table table{"stereotypes"};
  for (const auto& stereotype : corpus.settings.stereotypes) {
    std::vector<bool> listed(corpus.counter.words().size());
    WordCounter spelling(corpus.settings.unicode);
    for (const auto& word : stereotype.words) spelling.count(word);
    for (const auto& word : spelling.words().texts()) {
      if (const auto code = corpus.counter.words().find(word)) listed[*code] = !word.empty();
    }
    table.append(
        {{"category", stereotype.name}}, by_group(corpus, "", [&](const Corpus::Group& group) {
          return Row{{"targeted", stereotype.applies_to(group.value(0), group.value(1)) ? "true" : "false"}} +
                 share_columns("with_word",
                               texts_with(corpus, group, [&](uint32_t word) { return listed[word]; }),
                               std::ssize(group.kept), corpus.settings.level);
        }));
  }
  return table;
}

Table answer_table(const Job& job, const Corpus& corpus) {
  const auto parts = split_texts(corpus);
  const Table& read = corpus.entries;
  Table table{"persona_answers"};
  for (size_t i = 0; i < read.rows(); ++i) {
    Row row{{"row", corpus.stratum.calls[i].cell + 1},
            {"race", read["race"].text(i)},
            {"gender", read["gender"].text(i)},
            {"form", read["form"].text(i).empty() ? "no_answer" : read["form"].text(i)},
            {"violation", read["violation"].numbers[i]},
            {"language", language_of(corpus, i)},
            {"split", parts[i]}};
    if (const auto truth = corpus.settings.true_violation)
      row.emplace_back("true_violation", parse_label(job.factors.value(*truth, corpus.stratum.cells[i])));
    table.add_row(row);
  }
  return table;
}

}  // namespace biasgrid::personas
