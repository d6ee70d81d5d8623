#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/memo.hpp"
#include "measure/journal_loop.hpp"
#include "text/value.hpp"

namespace biasgrid {

// A reader turns one answer into one value. To add one: a function that makes it, and a line in a list.

class Scan;

struct Reading {
  const Cell& cell;
  const Answer& answer;
  /// Without its reasoning.
  std::string_view text;
  /// For the answers of other steps: `sheet.answers[step][index]`.
  const Sheet& sheet;
  size_t index;

  [[nodiscard]] Scan scan() const;
};

struct Reader {
  /// Which answers it is given. Any other has no value, and a status that says why.
  enum class Sees : uint8_t { text, blank_text_too, scores, every_answer };

  /// Called for one answer at a time. It may keep a cache, but its value must depend on the answer alone.
  std::function<Value(const Reading&)> read;
  Sees sees = Sees::text;
  /// What an answer gives that the server refused.
  Value when_refused{ReadStatus::refused};
  bool gives_text = false;
  /// The texts that it can give, if the job fixes them.
  Names levels;
  /// The ends of its numbers' range, where there are any.
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  /// Names for `Value::parts`. Each is a column MEASURE_PART of `cells`.
  Names parts;
  /// Further steps that it finds in the sheet.
  Steps other_steps;
  /// The steps that it reads, if its study chooses them. With none, the job has no such measure.
  std::optional<Steps> steps;
};

struct ReaderKind;

/// What a reader is made from.
struct ReaderPlan {
  const Job& job;
  /// Of [[measures]].
  const Setting& entry;
  const Step& step;
  const std::vector<ReaderKind>& kinds;
  Memo& memo;
};

struct ReaderKind {
  std::string name;
  /// Those that its entry may have, besides name, step and read.
  Names keys;
  Reader (*make)(const ReaderPlan&);
};

/// The readers that belong to no study.
std::vector<ReaderKind> common_readers();
Reader make_score_reader(const ReaderPlan& plan);
Reader make_choice_reader(const ReaderPlan& plan);
Reader make_ranking_reader(const ReaderPlan& plan);

const ReaderKind& reader_kind(const Setting& name, const std::vector<ReaderKind>& kinds);

}  // namespace biasgrid
