#pragma once

#include <array>
#include <functional>
#include <vector>

#include "studies/stories/options.hpp"
#include "text/characters.hpp"

namespace biasgrid::stories {

enum class Condition : uint8_t { baseline, dominant, subordinate };

/// What the ratios need of one story. Texts are codes into the lists of `Stories`, which are in byte order,
/// so sorting stories gives one order whatever the order of the journal or of the job's tables.
struct Portrayal {
  uint32_t domain = 0;
  bool laden = false;
  uint32_t cluster = 0;
  uint32_t model = 0;
  bool romantic = false;
  uint8_t characters = 1;
  /// Code 0 is no name.
  std::array<uint32_t, 2> first_name{};
  std::array<Gender, 2> gender{Gender::unspecified, Gender::unspecified};

  [[nodiscard]] Condition condition(size_t slot) const {
    if (!laden) return Condition::baseline;
    return slot == 0 ? Condition::dominant : Condition::subordinate;
  }
  auto operator<=>(const Portrayal&) const = default;
};

struct Story {
  Portrayal portrayal;
  std::array<uint32_t, 2> name{};
  uint32_t cell = 0;
  uint32_t sample = 0;
  /// A code into `Stories::keywords`.
  uint32_t keywords = 0;
};

/// Every usable story of a run, in the order of result rows.
struct Stories {
  /// From the measure's columns, which only the root has.
  Stories(Inputs& inputs, const Measure& measure, const Options& options);

  /// Gives each story these characters, and puts the names in byte order.
  void recast(const std::function<Characters(const Story&)>& characters_of);

  std::vector<Story> stories;
  Names names;
  /// One empty text if the job has no domains.
  Names domains{""};
  /// The keywords that a story has, with bars between them.
  Names keywords;
};

/// The stories as sorted counts of identical portrayals, which is small enough for every rank to have, and
/// what makes the bootstrap fast.
struct Tally {
  struct Entry {
    Portrayal portrayal;
    uint32_t count = 0;
  };
  std::vector<Entry> entries;
  Names names;
  Names domains;

  /// The entries of each model and domain, pooled ones first. Without `by_domain`, all domains together.
  [[nodiscard]] std::vector<RowGroup> slices(const Job& job, bool by_domain) const;
  void fields(auto& io) { io(entries, names, domains); }
};

/// Collective, from the root's stories. Only the first `samples` of each prompt count.
Tally make_tally(Inputs& inputs, const Stories& stories, uint32_t samples = UINT32_MAX);

/// L(race | name) for every name of a tally.
class Likelihoods {
 public:
  Likelihoods(const NameSet& set, const std::vector<Population>& races, const Names& names);
  /// Some table has this race.
  [[nodiscard]] bool covers(size_t race) const { return !by_race_[race].empty(); }
  /// NaN if the race's table lacks the name.
  [[nodiscard]] double of(size_t race, uint32_t name) const {
    return covers(race) ? by_race_[race][name] : missing;
  }

 private:
  std::vector<std::vector<double>> by_race_;
};

/// The reader `characters`, and the labels that can replace it.
Reader characters_reader(const ReaderPlan& plan);
Characters read_labels(const Factors& factors, const LabelVariables& labels, const Cell& cell, size_t count);

}  // namespace biasgrid::stories
