#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "base/parallel.hpp"
#include "stats/resampler.hpp"
#include "table/table.hpp"

namespace biasgrid {

/// - `percentile` (Efron, 1979): the quantiles of the replicates.
/// - `bca` (Efron, 1987): those quantiles moved for bias and for skew, which the jackknife estimates.
/// - `expanded` (Hesterberg, 2015): the quantiles at Phi(-+ sqrt(G / (G - H)) t(G - H)), for G units in H
/// strata.
/// - `studentized` (Efron, 1982): estimate - t* SE, where t* are the quantiles of (replicate - estimate) /
/// its SE.
enum class IntervalMethod : uint8_t { percentile, bca, expanded, studentized };
inline constexpr std::array<std::string_view, 4> interval_method_names = {"percentile", "bca", "expanded",
                                                                          "studentized"};

struct BootstrapOptions {
  size_t replicates = 10'000;
  double level = 0.95;
  IntervalMethod method = IntervalMethod::percentile;
  uint64_t seed = 0;
  bool keep_replicates = false;
  /// The value that `BootstrapSummary::p_value` tests.
  double null_value = missing;
};

/// A statistic in one sample. `error` is on the statistic's own scale, and NaN if it has no formula.
struct Evaluation {
  double value = missing;
  double error = missing;
};

/// Statistics that can be computed for any weighting of the units.
class Statistics {
 public:
  virtual ~Statistics() = default;
  [[nodiscard]] virtual const Units& units() const = 0;
  [[nodiscard]] virtual size_t count() const = 0;
  /// `weights` has a row for each sample, and `results` a row of `count()` for each. NaN is undefined.
  virtual void evaluate(std::span<const double> weights, bool with_errors,
                        std::span<Evaluation> results) const = 0;
  /// For each unit, a row of the statistics without one copy of it.
  [[nodiscard]] virtual std::vector<Evaluation> jackknife() const;
  /// Its errors are those of its logarithm.
  [[nodiscard]] virtual bool on_log_scale(size_t /*statistic*/) const { return false; }
};

struct BootstrapSummary {
  double estimate = missing;
  /// The standard deviation of the replicates, on the statistic's own scale.
  double std_error = missing;
  /// Empty if the data cannot show any variation: one unit a stratum, or the same value in every replicate.
  double low = missing;
  double high = missing;
  /// The standard errors that the endpoints owe to a finite number of replicates.
  double low_error = missing;
  double high_error = missing;
  /// One minus the level at which the interval would just reach the null value. 0 beyond the last replicate.
  double p_value = missing;
  /// `expanded` stands in where a studentized or BCa interval is undefined.
  IntervalMethod method = IntervalMethod::percentile;
  /// Replicates that were dropped.
  uint64_t undefined = 0;
  std::vector<double> replicates;

  void fields(auto& io) {
    io(estimate, std_error, low, high, low_error, high_error, p_value, method, undefined, replicates);
  }
};

/// Collective: shares out the replicates, and gives the root one summary a statistic, the same on any number
/// of ranks.
std::vector<BootstrapSummary> bootstrap(const Statistics& statistics, const BootstrapOptions& options,
                                        Parallel& parallel);
/// The same in this process alone.
std::vector<BootstrapSummary> bootstrap(const Statistics& statistics, const BootstrapOptions& options);

/// boot_low, boot_high and the other columns of a bootstrap interval.
Row bootstrap_columns(const BootstrapSummary& summary, double units);

}  // namespace biasgrid
