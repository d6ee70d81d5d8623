#pragma once

#include <functional>
#include <optional>

#include "base/parallel.hpp"
#include "stats/bootstrap.hpp"
#include "table/data.hpp"

namespace biasgrid {

// The one way to resample: units from a table's rows, and their replicates or groups shared out over ranks.

/// Collective: ranks ask for pieces of the replicates. The root gets one summary a statistic, the same on any
/// number of ranks.
std::vector<BootstrapSummary> bootstrap(const Statistics& statistics, const BootstrapOptions& options,
                                        Parallel& parallel);

/// Collective: analyses each group, and gives the root their tables one under another, each row after its
/// group's key. Ranks share out the groups if there are enough, and otherwise work on each together.
///
/// A group whose data cannot be analysed gets one row, with the reason in `flag`. If no group can, that is
/// the error.
Tables analyze_groups(const std::vector<RowGroup>& groups, Parallel& parallel,
                      const std::function<Tables(const RowGroup&, Parallel&)>& analyze);

/// Each row's cluster, numbered stratum by stratum and by name. Without a cluster column, each row is one.
struct Clustering {
  Clustering(const Data& data, const Rows& rows, const std::optional<std::string>& cluster,
             const std::optional<std::string>& strata);
  /// With the clusters given as numbers from 0.
  explicit Clustering(std::vector<uint32_t> clusters);

  std::vector<uint32_t> of_row;
  Units units;
};

/// A group's key for these results. A column that is named like one of theirs gets `_level`, as in `answers`.
Row key_beside(Row key, const Table& part);

}  // namespace biasgrid
