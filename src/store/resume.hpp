#pragma once

#include "design/job.hpp"
#include "store/journal.hpp"

// What a job may and may not change once it has stored answers.
namespace biasgrid {

/// Marks the answers that a step has so far as not counting. They stay in the journal.
void discard_step(const std::string& step, const Journal& journal, Setting& stored);
/// Gives `settings` the stored job's pinned draws and discarded steps.
void keep_history(const Setting& stored, Setting& settings);
/// The stored models that have answers but that `settings` does not name. A run keeps them, so that models
/// can be served one after another.
std::vector<std::string> models_to_keep(const Job& stored, const Journal& journal, const Setting& settings);

/// Throws, naming the field, if `job` would alter the request of a stored answer or leave the answer out.
void check_resumable(const Job& stored, const Job& job, const Journal& journal);

}  // namespace biasgrid
