#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "stats/proportions.hpp"
#include "stats/regression.hpp"

namespace biasgrid {

// Means of values that come in units, such as the answers to one question.

/// One answer's value, or one matched set's difference.
struct Observation {
  uint64_t unit = 0;
  double value = 0;
  auto operator<=>(const Observation&) const = default;
};

struct UnitMean {
  uint64_t unit = 0;
  double mean = 0;
  double count = 0;
};

/// In the order of the units. Missing values are left out, and the order of the others changes no bit.
std::vector<UnitMean> unit_means(std::vector<Observation> observations);
std::vector<double> means_of(std::span<const UnitMean> units);

/// The units that two lists of `unit_means` both have.
struct PairedMeans {
  PairedMeans(std::span<const UnitMean> all_first, std::span<const UnitMean> all_second);

  /// First minus second, unit by unit.
  [[nodiscard]] std::vector<double> differences() const;
  /// Pearson's. Missing if either side does not vary.
  [[nodiscard]] double correlation() const;

  std::vector<UnitMean> first;
  std::vector<UnitMean> second;
};

/// The mean with its standard error, on one degree of freedom fewer than there are values. Equal values have
/// no error.
Coefficient mean_with_error(std::span<const double> values);

/// The mean of all values, with the delete-one-unit jackknife's error (CR3; MacKinnon, Nielsen and Webb,
/// 2023): the root of (G - 1) / G times the squared deviations from the full mean, on G - 1 degrees of
/// freedom. For units of one size it is `mean_with_error` of their means.
Coefficient clustered_mean(std::span<const UnitMean> units);

/// The difference of two independent means, with Welch's (1947) error and degrees of freedom.
Coefficient welch_difference(std::span<const double> first, std::span<const double> second);

/// With n - 1 in the denominator. Missing for fewer than two values.
double standard_deviation(std::span<const double> values);

/// Student's t interval, cut to what the measure can be.
Interval t_interval(const Coefficient& mean, double level, double least = -HUGE_VAL, double most = HUGE_VAL);

}  // namespace biasgrid
