#pragma once

#include "client/balancer.hpp"
#include "design/job.hpp"
#include "table/table.hpp"

namespace biasgrid {

/// Tries a few of a step's prompts on each endpoint of a model. Adds rows of model, step, endpoint, check,
/// result ("ok" or "PROBLEM") and detail. Throws if an endpoint does not answer.
void probe_step(const Job& job, size_t step, const ServedModel& served, Table& findings);

}  // namespace biasgrid
