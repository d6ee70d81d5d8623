#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "estimate/input.hpp"
#include "stats/means.hpp"

namespace biasgrid {

// What `mean`, `difference` and `ratio` share: an outcome, its clusters, and the columns of a result.

/// The keys `of`, `equals`, `by`, `cluster` and `level`.
struct Outcome {
  Outcome(const Setting& entry, Plan& plan);

  /// Each row's value, in its cluster or else as a unit of its own. Rows that lack either are left out.
  [[nodiscard]] std::vector<Observation> observe(const Data& data, const Rows& rows) const;

  Input input;
  /// With it, the outcome is 1 where the column has one of these values and 0 where it has another.
  Names equals;
  std::string column;
  Names by;
  std::optional<std::string> cluster;
  double level;
};

/// One row of the result, after its `by` columns.
struct Effect {
  Coefficient coefficient;
  /// Where they do not follow from the coefficient by Student's t.
  std::optional<Interval> interval;
  double p_value = missing;
  double n = 0;
  double clusters = 0;
  /// Empty lets `row` say why an error is missing.
  std::string flag;
  /// Of a comparison, the two means that it rests on.
  double level_mean = missing;
  double baseline_mean = missing;

  [[nodiscard]] Row row(const std::string& term, const Outcome& outcome) const;
};

/// The columns of `Effect::row`.
Names effect_names();

/// A level's observations against the baseline's. Neither is empty.
using Compare = std::function<Effect(const std::vector<Observation>& level,
                                     const std::vector<Observation>& baseline, Parallel&)>;

/// Compares each level of each factor in `compare` with its baseline, in each group.
Estimator make_comparison(const Setting& entry, Plan& plan, bool is_costly,
                          const std::function<Compare(const Outcome&)>& choose);

}  // namespace biasgrid
