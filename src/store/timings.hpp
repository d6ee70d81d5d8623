#pragma once

#include "store/run_directory.hpp"

namespace biasgrid {

// timings.csv: how long each step took in each attempt. It serves only for estimates, so errors in it are
// ignored.

struct Timing {
  std::string step;
  uint64_t calls = 0;
  double seconds = 0;
};

void note_timing(const RunDirectory& directory, const Timing& timing);
/// Missing if no call of this step was timed.
double seconds_per_call(const RunDirectory& directory, const std::string& step);

}  // namespace biasgrid
