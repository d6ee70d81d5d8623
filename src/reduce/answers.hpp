#pragma once

#include <functional>

#include "reduce/scores.hpp"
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

/// A step's stored calls in row order, some tens of thousands at a time.
void for_each_chunk(const StoredRun& run, size_t step,
                    const std::function<void(const std::vector<std::pair<Pass, uint64_t>>&)>& take);

/// The `answers` table, a row a stored call, in chunks so that memory stays bounded. There is always one
/// chunk.
void stream_answers(const StoredRun& run, const Scores& scores, AnswerColumns columns,
                    const std::function<void(Table&)>& take);
void write_answers(const StoredRun& run, const Scores& scores, bool with_text, ResultsWriter& results);

/// Adds a column that says so to every row of a simulated run.
void label_simulated(Table& table);

}  // namespace biasgrid
