#pragma once

#include "estimate/estimator.hpp"

namespace biasgrid {

/// `examples`: the answers that the study points to, and a few random ones of each model and step. From a
/// matched set come its first and last.
Table example_table(const StoredRun& run, std::vector<Example> chosen);

}  // namespace biasgrid
