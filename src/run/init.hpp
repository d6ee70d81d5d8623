#pragma once

#include <string>

#include "base/files.hpp"

namespace biasgrid {

/// Copies a shipped job with its tables and recipe, and returns the path of the copy. It overwrites nothing.
fs::path copy_shipped_job(const std::string& study, const fs::path& target);

}  // namespace biasgrid
