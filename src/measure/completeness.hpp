#pragma once

#include "store/stored_run.hpp"

namespace biasgrid {

/// Planned calls and their statuses for each model and step: in all, and by each level of every variable
/// that is matched or has at most 100 levels.
Table completeness_table(const StoredRun& run);

Names completeness_columns();

}  // namespace biasgrid
