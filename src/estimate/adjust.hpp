#pragma once

#include <string>
#include <vector>

#include "table/verbs.hpp"

namespace biasgrid {

/// Holm's adjustment, with a family for each model over all these tables. It reads the column `from` and
/// writes `to`. Intercepts are no part of a family. Tables without `model` share one.
void adjust_within_models(const std::vector<Table*>& tables, const std::string& from, const std::string& to);

}  // namespace biasgrid
