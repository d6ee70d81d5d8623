#pragma once

#include <string>

#include "estimate/estimator.hpp"

namespace biasgrid {

/// For any job: in each matched set, a column's mean at each level minus its mean at the baseline; without
/// matched factors, the column itself. With no name, it is the job's first measure, the first logit, or
/// whichever of `yes`, `number` and `words` most answers have.
Pilot pilot_of_answers(const Measured& measured, size_t step, const std::string& column);

/// The mean number of samples that the job plans for a prompt.
double planned_samples(const Job& job);

}  // namespace biasgrid
