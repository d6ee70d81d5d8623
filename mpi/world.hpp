#pragma once

#include <memory>

#include "base/parallel.hpp"

namespace biasgrid {

/// All ranks if a launcher started this process; otherwise this process alone, and MPI is never started.
/// Waiting sleeps between probes, since MPI's own blocking calls keep a core busy.
std::unique_ptr<Parallel> join_world();

}  // namespace biasgrid
