#pragma once

#include "design/job.hpp"
#include "stats/bootstrap.hpp"

namespace biasgrid {

/// Of the methods in docs/statistics.md, the one whose coverage holds up best for skewed clusters.
inline constexpr IntervalMethod best_for_clusters = IntervalMethod::studentized;

/// A job's [bootstrap].
struct Resampling {
  BootstrapOptions options;
  /// Draw single answers, not the design's clusters.
  bool by_row = false;
};

Resampling read_resampling(const Job& job);

}  // namespace biasgrid
