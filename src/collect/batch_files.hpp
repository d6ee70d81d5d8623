#pragma once

#include "collect/lease.hpp"
#include "table/table.hpp"

namespace biasgrid {

// Calls as files in the batch format of OpenAI and vLLM.

/// Writes the due calls of these passes to FOLDER/MODEL-STEP-N.jsonl, whole matched sets of at most 50,000
/// requests and 200 MB a file. Returns the files and their counts.
Table export_batches(const Job& job, const Journal& journal, const Ledger& ledger,
                     const std::vector<Pass>& passes, const Selection& selection, const fs::path& folder);

struct BatchCounts {
  uint64_t stored = 0;
  uint64_t failed = 0;
  uint64_t stored_before = 0;
  /// Passing faults, which the next export lists again.
  uint64_t left = 0;
};

/// Stores the answers of one result file. Nothing is stored if any line is not a result of one of the job's
/// calls.
BatchCounts import_batch(const Job& job, const Journal& journal, const fs::path& file);

}  // namespace biasgrid
