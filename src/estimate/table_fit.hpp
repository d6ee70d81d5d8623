#pragma once

#include <map>

#include "estimate/resample.hpp"
#include "stats/regression.hpp"

namespace biasgrid {

/// A regression on a table. The formula decides between least squares and a mixed model.
struct FitSpec {
  enum class Adjustment : uint8_t { none, holm, benjamini_hochberg };

  Formula formula;
  /// Levels by column.
  std::map<std::string, std::string> references;
  std::vector<std::string> by;
  bool binomial = false;
  bool maximum_likelihood = false;
  ErrorKind errors = ErrorKind::classical;
  /// For cluster-robust errors, and what the bootstrap draws. A mixed model draws its outermost groups by
  /// default.
  std::optional<std::string> cluster;
  std::optional<std::string> strata;
  Adjustment adjustment = Adjustment::none;
  /// `level` is also that of the model's own intervals. No replicates, no bootstrap.
  BootstrapOptions bootstrap{.replicates = 0};

  [[nodiscard]] WantedColumns columns() const;
  /// Throws if the options contradict one another.
  void check() const;
};

/// Collective. The root gets `coefficients`; for a mixed model `variances` and `effects`; and `replicates` if
/// kept.
Tables fit_table(const Data& data, const Rows& rows, const FitSpec& spec, Parallel& parallel);

/// The coefficients for these rows as one group, without a bootstrap or a warning.
Table fit_rows(const Data& data, const Rows& rows, const FitSpec& spec);

}  // namespace biasgrid
