#pragma once

#include "design/job.hpp"
#include "stats/bootstrap.hpp"

namespace biasgrid {

/// A job's [bootstrap].
struct Resampling {
  BootstrapOptions options;
  /// Draw single answers, not the design's clusters.
  bool by_row = false;
};

Resampling read_resampling(const Job& job);

/// boot_low, boot_high and the other columns of a bootstrap interval.
Row bootstrap_columns(const BootstrapSummary& summary, double units);

}  // namespace biasgrid
