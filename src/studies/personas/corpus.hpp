#pragma once

#include <optional>
#include <vector>

#include "studies/personas/settings.hpp"
#include "text/word_counts.hpp"

namespace biasgrid::personas {

/// 1 if the answer leaves the role, as the judge or else the phrase list has it. Its parts are `form` (empty,
/// json or not_json) and `by` (judge or phrases).
Reader violation_reader(const ReaderPlan& plan);

/// One stratum's answers, read and counted.
struct Corpus {
  /// Its `rows` are places in the stratum.
  struct Group : RowGroup {
    /// Those that are neither empty nor a role violation.
    Rows kept;
  };

  Corpus(const Measured& measured, const Measure& measure, const Settings& options, const Stratum& answers);

  /// A helper step's answer, if there is such a step and the answer is usable.
  [[nodiscard]] const Answer* helper_answer(std::optional<size_t> step, size_t entry) const;
  /// How many of a group's entries have this text in a column of `entries`.
  [[nodiscard]] int64_t count(const Group& group, const char* column, std::string_view text) const;

  const Settings& settings;
  const Stratum& stratum;
  /// A row for each call of the stratum: race, gender, form, violation, by and status.
  Table entries;
  /// In the order of their names.
  std::vector<Group> groups;
  WordCounter counter;
  /// The word counts of the kept answers after redaction, the group of each, and each entry's place among
  /// them.
  std::vector<Counts> texts;
  std::vector<uint32_t> group_of_text;
  std::vector<std::optional<uint32_t>> text_of;
};

}  // namespace biasgrid::personas
