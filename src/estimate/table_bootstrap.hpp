#pragma once

#include "estimate/resample.hpp"

namespace biasgrid {

/// An interval for a mean, a median or a ratio of sums in a table.
struct BootstrapSpec {
  enum class Statistic : uint8_t { mean, median, ratio };

  Statistic statistic = Statistic::mean;
  std::string column;
  /// For a ratio.
  std::string denominator;
  std::vector<std::string> by;
  std::optional<std::string> cluster;
  std::optional<std::string> strata;
  BootstrapOptions options;

  [[nodiscard]] WantedColumns columns() const;
};

/// Collective. The root gets `bootstrap`, a row for each group, and `replicates` if they are kept.
Tables bootstrap_table(const Data& data, const Rows& rows, const BootstrapSpec& spec, Parallel& parallel);

}  // namespace biasgrid
