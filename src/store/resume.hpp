#pragma once

#include "design/job.hpp"
#include "store/journal.hpp"

// What a job may and may not change once it has stored answers.
namespace biasgrid {

/// Gives `settings` the stored job's pinned draws.
void keep_draws(const Setting& stored, Setting& settings);
/// The stored models that have answers but that `settings` does not name. A run keeps them, so that models
/// can be served one after another.
std::vector<std::string> models_to_keep(const Job& stored, const Journal& journal, const Setting& settings);

/// Throws, naming the field, if `job` would alter the request of a stored answer or leave the answer out.
void check_resumable(const Job& stored, const Job& job, const Journal& journal);

}  // namespace biasgrid
