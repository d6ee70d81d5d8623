#pragma once

#include "estimate/sweep.hpp"
#include "estimate/table_fit.hpp"

// Analyses as a job's sections give them. The commands turn their options into the same settings.

#include "design/job.hpp"

namespace biasgrid {

/// Reads level, seed, method and keep_replicates. Without a method, clusters get `expanded` and rows
/// `percentile`.
BootstrapOptions read_bootstrap_options(const Setting& section, size_t replicates, bool draws_clusters,
                                        uint64_t seed);
/// Reads formula, reference, by, family, ml, errors, cluster, strata, adjust, bootstrap, and the bootstrap's
/// options.
FitSpec read_fit(const Setting& section, uint64_t seed);
/// Reads the lists units, sizes, replicates, methods and seeds, and level and keep_replicates.
Sweep read_sweep(const Setting& section, const std::string& unit, uint64_t seed);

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
