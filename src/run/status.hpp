#pragma once

#include <string>

#include "store/run_directory.hpp"

namespace biasgrid {

/// A run's planned, done and failed calls. It is safe during the run.
std::string status_of_run(const RunDirectory& directory, bool as_json);

}  // namespace biasgrid
