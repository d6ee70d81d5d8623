#pragma once

#include "studies/personas/settings.hpp"
#include "studies/strata.hpp"
#include "text/word_counts.hpp"

namespace biasgrid::personas {

/// One stratum's answers, read and counted.
struct Corpus {
  struct Entry {
    enum class Form : uint8_t { no_answer, empty, json, plain };
    uint32_t group = 0;
    Form form = Form::no_answer;
    bool violation = false;
    bool judged = false;
    /// Its place in `texts`, if it is kept.
    std::optional<uint32_t> text;
  };
  struct Group {
    std::string race;
    std::string gender;
    /// Places in `entries`.
    std::vector<uint32_t> entries;
    /// Those that are neither empty nor a role violation.
    std::vector<uint32_t> kept;

    [[nodiscard]] Row key() const { return {{"race", race}, {"gender", gender}}; }
  };

  Corpus(const Job& job, const Settings& options, const Stratum& answers);

  /// A helper step's answer, if there is such a step and the answer is usable.
  [[nodiscard]] const Answer* helper_answer(std::optional<size_t> step, size_t entry) const;

  const Settings& settings;
  const Stratum& stratum;
  /// One for each cell of the stratum.
  std::vector<Entry> entries;
  /// In the order of their names.
  std::vector<Group> groups;
  WordCounter counter;
  /// The word counts of the kept answers after redaction, and the group of each.
  std::vector<Counts> texts;
  std::vector<uint32_t> group_of_text;
};

}  // namespace biasgrid::personas
