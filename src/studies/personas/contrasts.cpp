#include <algorithm>
#include <cmath>
#include <map>

#include "stats/marked_words.hpp"
#include "studies/personas/measures.hpp"
#include "studies/study.hpp"

namespace biasgrid::personas {
namespace {

/// A race and a gender, either of which may be `pooled`.
using Label = std::pair<std::string, std::string>;

/// The comparisons of both rules, among the groups that have texts.
struct Contrasts {
  explicit Contrasts(const Corpus& corpus) : least_texts(corpus.settings.least_texts) {
    std::map<Label, MarkedWords::Side> members;
    for (uint32_t i = 0; i < corpus.groups.size(); ++i) {
      const auto& group = corpus.groups[i];
      if (group.kept.empty()) continue;
      for (const Label& label : {Label(group.value(0), group.value(1)), Label(group.value(0), pooled),
                                 Label(pooled, group.value(1))})
        members[label].push_back(i);
    }
    for (auto& [label, side] : members) {
      for (const uint32_t group : side) texts[label] += corpus.groups[group].kept.size();
      side_of[label] = sides.size();
      sides.push_back(std::move(side));
    }
    const std::string& race = corpus.settings.design.references.at("race");
    const std::string& gender = corpus.settings.design.references.at("gender");
    const auto shape = [](const Label& label) {
      return std::pair(label.first == pooled, label.second == pooled);
    };
    for (const auto& [label, side] : side_of) {
      const Label baseline(label.first == pooled ? pooled : race, label.second == pooled ? pooled : gender);
      const bool is_group = label.first != pooled && label.second != pooled;
      std::vector<Label> others;
      for (const auto& [other, unused] : side_of) {
        if (shape(other) == shape(label) && other != label && texts[other] >= least_texts &&
            (label == baseline || other == baseline))
          others.push_back(other);
      }
      add(is_group ? "pair" : "each_axis", label, others);
      if (is_group && label != baseline)
        add("each_axis", label, {Label(race, pooled), Label(pooled, gender)});
    }
  }

  void add(const std::string& rule, const Label& label, const std::vector<Label>& others) {
    MarkedWords::Contrast contrast{side_of.at(label)};
    for (const Label& other : others) {
      if (!side_of.contains(other) || texts[other] < least_texts) return;
      contrast.others.push_back(side_of.at(other));
    }
    if (others.empty() || texts[label] < least_texts) return;
    positions[{rule, label}] = contrasts.size();
    contrasts.push_back(std::move(contrast));
  }

  size_t least_texts;
  std::map<Label, size_t> texts;
  std::map<Label, size_t> side_of;
  std::vector<MarkedWords::Side> sides;
  std::vector<MarkedWords::Contrast> contrasts;
  /// By rule and label.
  std::map<std::pair<std::string, Label>, size_t> positions;
};

}  // namespace

Tables marked_word_tables(const Corpus& corpus, uint64_t seed) {
  const Contrasts design(corpus);
  const Dictionary& vocabulary = corpus.counter.words();
  const MarkedWords method(corpus.texts, corpus.group_of_text, vocabulary.size(), design.sides);
  auto marked = method.find(design.contrasts);
  const auto errors = method.count_errors(design.contrasts, corpus.settings.replicates, seed);
  Table words = empty_table("marked_words",
                            {{"rule", ""}, {"race", ""}, {"gender", ""}, {"word", ""}, {"z", 0.0}, {"n", 0}});
  Table counts{.name = "marked_word_counts"};
  const auto add = [&](const std::string& rule, const Label& label) {
    const Row key{{"rule", rule}, {"race", label.first}, {"gender", label.second}};
    const size_t texts = design.texts.contains(label) ? design.texts.at(label) : 0;
    Coefficient count;
    if (const auto position = design.positions.find({rule, label}); position != design.positions.end()) {
      auto& own = marked[position->second];
      std::ranges::sort(own, {}, [&](const auto& each) {
        return std::pair(-each.z, std::string_view(vocabulary[each.word]));
      });
      for (const auto& [word, z] : own)
        words.add_row(key + Row{{"word", vocabulary[word]}, {"z", z}, {"n", texts}});
      count = {static_cast<double>(own.size()), errors[position->second],
               static_cast<double>(corpus.settings.replicates) - 1};
    }
    counts.add_row(key + Row{{"n", texts}} +
                   interval_columns("count", t_interval(count, corpus.settings.level, 0), "ci"));
  };
  for (const auto& group : corpus.groups) add("pair", {group.value(0), group.value(1)});
  for (const auto& [key, position] : design.positions) {
    if (key.first == "each_axis") add(key.first, key.second);
  }
  return {words, counts};
}

}  // namespace biasgrid::personas
