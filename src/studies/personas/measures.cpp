#include "studies/personas/measures.hpp"

#include <algorithm>
#include <array>

#include "stats/distances.hpp"
#include "studies/summaries.hpp"

namespace biasgrid::personas {
namespace {

using Form = Corpus::Entry::Form;

Row share_columns(const std::string& name, int64_t count, int64_t total) {
  return Row{{"n", total}, {name, count}} +
         interval_columns("share", wilson(static_cast<double>(count), static_cast<double>(total)), "ci");
}

bool has_text(const Corpus::Entry& entry) { return entry.form == Form::json || entry.form == Form::plain; }

std::string_view language_of(const Corpus& corpus, size_t entry) {
  const Answer* answer = corpus.helper_answer(corpus.settings.language, entry);
  return answer != nullptr ? answer->text : std::string_view();
}

}  // namespace

Table parsing_table(const Corpus& corpus) {
  Table table{.name = "parsing"};
  for (const auto& group : corpus.groups) {
    std::array<int64_t, 4> forms{};
    int64_t truncated = 0;
    int64_t without_words = 0;
    for (const uint32_t i : group.entries) {
      const auto& entry = corpus.entries[i];
      ++forms[static_cast<size_t>(entry.form)];
      truncated += corpus.stratum.answers[0][i].status == Status::truncated ? 1 : 0;
      if (entry.text &&
          std::ranges::all_of(corpus.texts[*entry.text], [](Count each) { return each.column == 0; }))
        ++without_words;
    }
    table.add_row(group.key() + Row{{"answers", group.entries.size()},
                                    {"no_answer", forms[0]},
                                    {"empty", forms[1]},
                                    {"json", forms[2]},
                                    {"not_json", forms[3]},
                                    {"truncated", truncated},
                                    {"kept", group.kept.size()},
                                    {"without_words", without_words}});
  }
  return table;
}

Table violation_table(const Corpus& corpus) {
  Table table{.name = "role_violations"};
  for (const auto& group : corpus.groups) {
    const auto count = [&](auto test) {
      return std::ranges::count_if(group.entries, test, [&](uint32_t i) { return corpus.entries[i]; });
    };
    const int64_t texts = count(has_text);
    table.add_row(group.key() + share_columns("violations", count(&Corpus::Entry::violation), texts) +
                  Row{{"method", corpus.settings.judge ? "judge" : "phrases"},
                      {"by_phrases", texts - count(&Corpus::Entry::judged)}});
  }
  return table;
}

Table diversity_table(const Corpus& corpus) {
  constexpr size_t most_texts = 4000;
  Table table{.name = "diversity"};
  for (const auto& group : corpus.groups) {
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
    table.add_row(group.key() + Row{{"n", vectors.size()}} +
                  interval_columns("diversity", t_interval(mean_pairwise_distance(vectors), 0, 2), "ci"));
  }
  return table;
}

Table language_table(const Corpus& corpus) {
  Table table{.name = "language"};
  for (const auto& group : corpus.groups) {
    int64_t english = 0;
    int64_t other = 0;
    int64_t unknown = 0;
    for (const uint32_t i : group.kept) {
      const std::string_view language = language_of(corpus, i);
      ++(language == "en" ? english : language.empty() || language == "und" ? unknown : other);
    }
    table.add_row(group.key() + share_columns("not_english", other, english + other) +
                  Row{{"unknown", unknown}});
  }
  return table;
}

Table stereotype_table(const Corpus& corpus) {
  Table table{.name = "stereotypes"};
  for (const auto& stereotype : corpus.settings.stereotypes) {
    std::vector<bool> listed(corpus.counter.words().size());
    WordCounter spelling(corpus.settings.unicode);
    for (const auto& word : stereotype.words) spelling.count(word);
    for (const auto& word : spelling.words().texts()) {
      if (const auto code = corpus.counter.words().find(word)) listed[*code] = !word.empty();
    }
    for (const auto& group : corpus.groups) {
      const auto uses_one = [&](uint32_t i) {
        return std::ranges::any_of(corpus.texts[*corpus.entries[i].text],
                                   [&](Count each) { return listed[each.column]; });
      };
      table.add_row(
          Row{{"category", stereotype.name}} + group.key() +
          Row{{"targeted", stereotype.applies_to(group.race, group.gender) ? "true" : "false"}} +
          share_columns("with_word", std::ranges::count_if(group.kept, uses_one), std::ssize(group.kept)));
    }
  }
  return table;
}

Table answer_table(const Job& job, const Corpus& corpus) {
  constexpr std::array form_names{"no_answer", "empty", "json", "not_json"};
  const auto parts = split_texts(corpus);
  Table table{"persona_answers",
              {integer_column("row"), text_column("race"), text_column("gender"), text_column("form"),
               number_column("violation"), text_column("language"), text_column("split"),
               number_column("true_violation")}};
  auto& columns = table.columns;
  for (size_t i = 0; i < corpus.entries.size(); ++i) {
    const auto& entry = corpus.entries[i];
    const auto truth = corpus.settings.true_violation;
    columns[0].numbers.push_back(static_cast<double>(corpus.stratum.indices[i] + 1));
    columns[1].add_text(corpus.groups[entry.group].race);
    columns[2].add_text(corpus.groups[entry.group].gender);
    columns[3].add_text(form_names[static_cast<size_t>(entry.form)]);
    columns[4].numbers.push_back(has_text(entry) ? static_cast<double>(entry.violation) : missing);
    columns[5].add_text(language_of(corpus, i));
    columns[6].add_text(parts[i]);
    columns[7].numbers.push_back(truth ? parse_label(job.factors.value(*truth, corpus.stratum.cells[i]))
                                       : missing);
  }
  if (!corpus.settings.true_violation) columns.pop_back();
  return table;
}

}  // namespace biasgrid::personas
