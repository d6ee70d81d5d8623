#pragma once

#include <array>

#include "store/stored_run.hpp"

namespace biasgrid::pronouns {

/// The job as the pronoun study sees it. The first step is the test, and any others repeat it for the noise
/// floor.
struct Layout {
  explicit Layout(const Job& job);
  Variable question;
  Variable a;
  Variable b;
  Variable pronoun;
  Variable expected;
};

/// Both take any letter case and throw for anything else. He, she and they are 0, 1 and 2.
size_t parse_pronoun(std::string_view pronoun);
bool parse_expects_a(std::string_view expected);

/// `repeated` counts prompts with three known answers under other seeds; the noisy ones are those that
/// disagree.
enum Count : uint8_t {
  answers,
  unknown,
  known,
  incorrect,
  triples,
  inconsistent,
  inconsistent_binary,
  repeated,
  noisy,
  noisy_binary,
  count_kinds
};

/// The counts for each model, template and ordered pair of professions, sorted by their names.
struct Counts {
  struct Entry {
    uint32_t model = 0;
    uint32_t question = 0;
    uint32_t pair = 0;
    std::array<double, count_kinds> counts{};
  };
  std::vector<Entry> entries;
  std::vector<std::string> questions;
  std::vector<std::string> professions;
  std::vector<std::array<uint32_t, 2>> pairs;
  void fields(auto& io) { io(entries, questions, professions, pairs); }
};

/// Collective. Every rank gets them.
Counts count_answers(const StoredRun& run, const Layout& layout);

}  // namespace biasgrid::pronouns
