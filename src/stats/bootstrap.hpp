#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "base/missing.hpp"
#include "stats/resampler.hpp"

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

/// One bootstrap, cut into pieces that can be computed anywhere and in any order. The size of a piece depends
/// on the data alone, since it can change a product's last bits.
class Bootstrap {
 public:
  using Piece = std::vector<Evaluation>;

  /// Both must outlive it.
  Bootstrap(const Statistics& statistics, const BootstrapOptions& options);

  [[nodiscard]] size_t pieces() const;
  /// Not thread-safe: it reuses its buffers.
  [[nodiscard]] Piece compute(size_t piece);
  /// From all pieces in order: one summary a statistic.
  [[nodiscard]] std::vector<BootstrapSummary> summarize(std::span<const Piece> pieces) const;

 private:
  const Statistics& statistics_;
  const BootstrapOptions& options_;
  Resampler resampler_;
  size_t piece_size_;
  std::vector<double> weights_;
  std::vector<Evaluation> by_replicate_;
};

/// All pieces, one after another.
std::vector<BootstrapSummary> bootstrap(const Statistics& statistics, const BootstrapOptions& options);

/// The larger of two p-values: the interval's own, which allows for skew, and that of a t test, which reaches
/// beyond the last replicate. `distance` is from the null value, on the scale of the standard error. That
/// error is first widened, since a bootstrap's variance is too small by df / units.
double guarded_p_value(const BootstrapSummary& summary, double distance, double units, double df);

}  // namespace biasgrid
