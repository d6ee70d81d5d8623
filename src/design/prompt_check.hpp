#pragma once

#include "design/job.hpp"

namespace biasgrid {

/// Throws if a prompt does not use a matched factor, since its cells would be the same prompt and could only
/// dilute an effect. Also reads options that come from levels. It visits up to 200,000 matched sets.
void check_prompts(const Job& job);

}  // namespace biasgrid
