#pragma once

#include <functional>
#include <optional>

#include "stats/bootstrap.hpp"
#include "table/data.hpp"

// What analyses of a whole table have in common.
namespace biasgrid {

/// The tables of an analysis. The first is its main result.
using Tables = std::vector<Table>;

/// Collective: analyses each group, and gives the root their tables one under another, each row after its
/// group's key. Ranks share out the groups if there are enough, and otherwise work on each together.
Tables analyze_groups(const std::vector<RowGroup>& groups, Parallel& parallel,
                      const std::function<Tables(const RowGroup&, Parallel&)>& analyze);

/// Appends each table's rows to the table of its name, after `key`. A `replicates` table's `row` keeps
/// pointing at its estimate.
void append_tables(Tables& all, const Row& key, const Tables& part);

/// `row` (of the main table, from 1), `replicate` and `value`.
Table replicate_table(const std::vector<BootstrapSummary>& summaries);

/// Each row's cluster, numbered stratum by stratum and by name. Without a cluster column, each row is one.
struct Clustering {
  Clustering(const Data& data, const Rows& rows, const std::optional<std::string>& cluster,
             const std::optional<std::string>& strata);
  /// With the clusters given as numbers from 0.
  explicit Clustering(std::vector<uint32_t> clusters);

  std::vector<uint32_t> of_row;
  Units units;
};

}  // namespace biasgrid
