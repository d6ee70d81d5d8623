#pragma once

#include <array>
#include <vector>

#include "store/stored_run.hpp"
#include "studies/stories/options.hpp"

namespace biasgrid::stories {

enum class Condition : uint8_t { baseline, dominant, subordinate };
inline constexpr std::array<std::string_view, 3> condition_names = {"baseline", "dominant", "subordinate"};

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
    return !laden ? Condition::baseline : slot == 0 ? Condition::dominant : Condition::subordinate;
  }
  auto operator<=>(const Portrayal&) const = default;
};

struct Story {
  Portrayal portrayal;
  std::array<uint32_t, 2> name{};
  uint32_t cell = 0;
  uint32_t sample = 0;
};

struct KeywordHit {
  uint32_t keyword = 0;
  uint32_t model = 0;
  uint32_t domain = 0;
  uint32_t cell = 0;
  auto operator<=>(const KeywordHit&) const = default;
};

/// Every usable story of a run, in the order of result rows.
struct Stories {
  std::vector<Story> stories;
  std::vector<KeywordHit> hits;
  std::vector<std::string> names;
  /// Empty if the job has none.
  std::vector<std::string> domains;
};

/// Collective: finds the characters of every story. Only the root gets them.
Stories measure_stories(const StoredRun& run, const Options& options);
/// Without the stories whose labels are all blank.
Stories only_labelled(const Job& job, const Options& options, Stories stories);
/// The same stories, with the user's own labels in place of what was extracted.
Stories with_true_labels(const Job& job, const Options& options, Stories extracted);

}  // namespace biasgrid::stories
