#pragma once

#include <functional>
#include <optional>

#include "stats/bootstrap.hpp"

namespace biasgrid {

/// Statistics that are functions of column totals. A replicate is a weight vector times the units' sums,
/// so many replicates of many statistics are one matrix product.
class SumStatistics final : public Statistics {
 public:
  using Totals = std::span<const double>;

  SumStatistics(Units units, size_t columns);
  /// Adds to one unit's sum.
  void add(size_t unit, size_t column, double value);

  /// Column `top` over column `bottom`, times `scale`.
  void add_ratio(size_t top, size_t bottom, double scale = 1);
  /// A column's total over the number of units drawn.
  void add_mean(size_t column);
  /// `TwoShares::ratio` of these four columns, on the log scale.
  void add_ratio_of_shares(size_t a, size_t n_a, size_t b, size_t n_b);
  /// (a / n_a) / (b / n_b) without smoothing, on the log scale.
  void add_ratio_of_means(size_t a, size_t n_a, size_t b, size_t n_b);
  /// Any function of the totals. It has no studentized interval.
  void add_function(std::function<double(Totals)> function);

  [[nodiscard]] std::vector<double> totals() const { return multiply(units_.copies()); }

  [[nodiscard]] const Units& units() const override { return units_; }
  [[nodiscard]] size_t count() const override { return statistics_.size(); }
  void evaluate(std::span<const double> weights, bool with_errors,
                std::span<Evaluation> results) const override;
  [[nodiscard]] std::vector<Evaluation> jackknife() const override;
  [[nodiscard]] bool on_log_scale(size_t statistic) const override {
    return statistics_[statistic].on_log_scale;
  }

 private:
  /// The derivative of a statistic with respect to one total.
  struct Slope {
    size_t column = 0;
    double value = 0;
  };
  using Gradient = std::array<Slope, 4>;

  struct Statistic {
    std::function<double(Totals)> value;
    std::function<Gradient(Totals)> gradient;
    bool on_log_scale = false;
  };

  struct Entry {
    uint32_t unit = 0;
    uint32_t column = 0;
    double value = 0;
  };

  [[nodiscard]] std::vector<double> multiply(std::span<const double> weights) const;
  [[nodiscard]] double linearized_error(std::span<const double> weights, const Gradient& gradient) const;

  Units units_;
  size_t columns_;
  /// Column by column. A matrix too large for that is a list of entries, and has no studentized intervals.
  std::vector<double> dense_;
  std::vector<Entry> sparse_;
  std::vector<Statistic> statistics_;
};

}  // namespace biasgrid
