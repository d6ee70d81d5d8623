#pragma once

#include "measure/call_table.hpp"
#include "table/catalog.hpp"

namespace biasgrid {

// The tables that are made on demand from a run: `cells`, `answers`, `option_scores` and `levels_FACTOR`.

/// Of `answers`: those that need the journal's text, and those that differ between runs with the same
/// answers.
inline const Names text_columns{"prompt", "text", "error", "prompt_tokens", "completion_tokens"};
inline const Names provenance_columns{"endpoint", "attempt"};

/// `answers`, step by step, in chunks so that memory stays bounded. There is always one chunk.
void stream_answers(const Measured& measured, const Names& columns, const Steps& steps,
                    const Catalog::Take& take);

/// Adds the views. With `measured` null they have a few of the job's rows without answers, to check a recipe.
void add_views(Catalog& catalog, const Measures& measures, const Measured* measured);

}  // namespace biasgrid
