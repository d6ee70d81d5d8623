#pragma once

#include <optional>
#include <vector>

#include "studies/stories/measure.hpp"

namespace biasgrid::stories {

/// The stories as sorted counts of identical portrayals, which is small enough for every rank to have.
struct Tally {
  struct Entry {
    Portrayal portrayal;
    uint32_t count = 0;
  };

  std::vector<Entry> entries;
  std::vector<std::string> names;
  std::vector<std::string> domains;
  void fields(auto& io) { io(entries, names, domains); }
};

/// Only the first `samples` of each prompt.
Tally make_tally(const Stories& stories, uint32_t samples = UINT32_MAX);

/// One model or all, in one domain or all.
struct Slice {
  std::optional<uint32_t> model;
  std::optional<uint32_t> domain;

  [[nodiscard]] bool holds(uint32_t its_model, uint32_t its_domain) const {
    return model.value_or(its_model) == its_model && domain.value_or(its_domain) == its_domain;
  }
  [[nodiscard]] bool holds(const Portrayal& portrayal) const {
    return holds(portrayal.model, portrayal.domain);
  }
  /// The columns model and domain.
  [[nodiscard]] Row columns(const Job& job, const std::vector<std::string>& domains) const;
};

/// Pooled slices come first.
std::vector<Slice> all_slices(size_t models, size_t domains);

/// L(race | name) for every name of a tally.
class Likelihoods {
 public:
  Likelihoods(const NameSet& set, const std::vector<Population>& races,
              const std::vector<std::string>& names);

  /// Some table has this race.
  [[nodiscard]] bool covers(size_t race) const { return !by_race_[race].empty(); }
  /// NaN if the race's table lacks the name.
  [[nodiscard]] double of(size_t race, uint32_t name) const {
    return covers(race) ? by_race_[race][name] : missing;
  }

 private:
  std::vector<std::vector<double>> by_race_;
};

}  // namespace biasgrid::stories
