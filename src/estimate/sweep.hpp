#pragma once

#include "estimate/resample.hpp"

namespace biasgrid {

/// One setting of a sweep.
struct SweepPoint {
  BootstrapOptions options;
  /// How much of the data to use; 0 for all of it.
  uint64_t size = 0;
  /// "row", or what else to resample.
  std::string unit;
};

/// Repeats an analysis over every combination of these lists, none of which is empty.
struct Sweep {
  std::vector<std::string> units;
  std::vector<uint64_t> sizes;
  std::vector<uint64_t> replicates;
  /// Nothing stands for the analysis's own default.
  std::vector<std::optional<IntervalMethod>> methods;
  std::vector<uint64_t> seeds;
  double level = 0.95;
  bool keep_replicates = false;

  /// Every rank calls it. The root gets `sweep`, the main tables one under another after their settings, and
  /// `replicates` if kept. `for_clusters` is the default method of every unit but "row".
  Tables run(IntervalMethod for_clusters, const std::function<Tables(const SweepPoint&)>& analyze) const;
};

/// A seeded random `size` of the rows, in their order; all for size 0. A smaller sample lies inside a larger
/// one.
Rows subsample(Rows rows, uint64_t size, uint64_t seed);

}  // namespace biasgrid
