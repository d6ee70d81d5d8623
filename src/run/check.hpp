#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/parallel.hpp"
#include "design/job.hpp"

namespace biasgrid {

struct CheckOptions {
  std::optional<std::string> step;
  bool with_helpers = true;
  /// Only ask each remote endpoint what it serves.
  bool is_quick = false;
};

/// Tries the job's endpoints with a few of its prompts, and stores nothing. Writes a line for each finding as
/// it comes, and returns the number of problems.
int check_endpoints(const Job& job, const CheckOptions& options, Parallel& parallel,
                    const std::function<void(std::string_view)>& write);

}  // namespace biasgrid
