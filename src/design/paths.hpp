#pragma once

#include <vector>

#include "design/factor.hpp"

namespace biasgrid {

/// Where the job names a path into a field that holds a JSON list or record, as item.answers.0, the factor
/// gets a field of that name.
void add_path_fields(const Setting& job, const Factors& factors, std::vector<Factor>& levels);

}  // namespace biasgrid
