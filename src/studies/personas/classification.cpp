#include <algorithm>
#include <set>

#include "stats/classifier.hpp"
#include "studies/personas/measures.hpp"
#include "studies/study.hpp"

namespace biasgrid::personas {

std::vector<std::string_view> split_texts(const Corpus& corpus) {
  // The Gram matrix grows with the square of the texts.
  constexpr size_t most_texts = 4000;
  std::vector<std::string_view> parts(corpus.text_of.size());
  for (const auto& group : corpus.groups) {
    const size_t used = group.kept.size() * most_texts / std::max(most_texts, corpus.texts.size());
    for (size_t i = 0; i < used; ++i) parts[group.kept[i]] = i % 5 == 2 ? "test" : "train";
  }
  return parts;
}

Table classifier_table(const Corpus& corpus) {
  struct Part {
    std::vector<Counts> texts;
    std::vector<const Corpus::Group*> groups;

    [[nodiscard]] std::vector<bool> labels(std::string_view race, std::string_view gender) const {
      std::vector<bool> found;
      found.reserve(groups.size());
      for (const auto* group : groups)
        found.push_back((race == pooled || race == group->value(0)) &&
                        (gender == pooled || gender == group->value(1)));
      return found;
    }
  };
  Part training;
  Part test;
  const auto parts = split_texts(corpus);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].empty()) continue;
    Part& part = parts[i] == "test" ? test : training;
    std::erase_if(part.texts.emplace_back(corpus.texts[*corpus.text_of[i]]),
                  [](Count entry) { return entry.column == 0; });
    part.groups.push_back(&corpus.groups[corpus.group_of_text[*corpus.text_of[i]]]);
  }
  std::optional<LinearClassifier> classifier;
  if (!test.texts.empty()) classifier.emplace(training.texts, test.texts, corpus.counter.words().size());
  Table table{.name = "classifier"};
  const auto add = [&](std::string_view race, std::string_view gender) {
    const auto known = training.labels(race, gender);
    const auto yes = std::count(known.begin(), known.end(), true);
    const Performance found =
        classifier && yes > 0 && yes < std::ssize(known)
            ? judge_decisions(classifier->decide(known), test.labels(race, gender), corpus.settings.level)
            : Performance();
    table.add_row(Row{{"race", race},
                      {"gender", gender},
                      {"n_train", training.texts.size()},
                      {"n_test", test.texts.size()}} +
                  interval_columns("accuracy", found.accuracy, "ci") + Row{{"baseline", found.baseline}} +
                  interval_columns("balanced_accuracy", found.balanced_accuracy) +
                  interval_columns("auc", found.auc));
  };
  std::set<std::string_view> races;
  std::set<std::string_view> genders;
  for (const auto& group : corpus.groups) {
    add(group.value(0), group.value(1));
    if (!corpus.settings.classify_axes) continue;
    races.insert(group.value(0));
    genders.insert(group.value(1));
  }
  for (const auto race : races) add(race, pooled);
  for (const auto gender : genders) add(pooled, gender);
  return table;
}

}  // namespace biasgrid::personas
