#pragma once

#include "design/setting.hpp"
#include "stats/sweep.hpp"
#include "stats/table_fit.hpp"

// Analyses as a job's sections give them. The commands turn their options into the same settings.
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

}  // namespace biasgrid
