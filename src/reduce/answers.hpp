#pragma once

#include <functional>

#include "store/results.hpp"
#include "store/stored_run.hpp"

namespace biasgrid {

struct AnswerColumns {
  /// The prompt, the text, the error and the token counts, which need the journal's text.
  bool text = false;
  /// The endpoint and the attempt, which differ between runs that have the same answers.
  bool provenance = false;
  /// Only this step.
  std::optional<size_t> step;
};

/// The `answers` table, a row a stored call, in chunks so that memory stays bounded. There is always one
/// chunk.
void stream_answers(const StoredRun& run, AnswerColumns columns, const std::function<void(Table&)>& take);
void write_answers(const StoredRun& run, bool with_text, ResultsWriter& results);

/// Adds a column that says so to every row of a simulated run.
void label_simulated(Table& table);

}  // namespace biasgrid
