#pragma once

#include "stats/proportions.hpp"
#include "stats/regression.hpp"

namespace biasgrid {

// Tables about the rows of other tables.

using Names = std::vector<std::string>;

Names operator+(Names first, const Names& second);

/// The mean with its 95% t interval, kept within what the measure can be.
Interval t_interval(const Coefficient& mean, double least, double most);

/// For each combination of `by`: the mean of each measure with its t interval, as MEASURE, MEASURE_low and
/// MEASURE_high, and `n`. Rows of one `cluster` count as one, if a cluster is named, and `n` is then the
/// clusters that have the first measure. Missing values are left out.
Table mean_table(const Table& table, const Names& by, const Names& measures, const std::string& cluster = "");

/// For each combination of `by`: the standard deviation of each measure.
Table spread_table(const Table& table, const Names& by, const Names& measures);

/// For each combination of `by` and each measure: OLS on those `terms` that vary there, as rows of `fit`.
/// A measure with no more values than coefficients has no rows. Errors are clustered, if a cluster is named.
Table measure_fits(const Table& table, const Names& by, const Names& measures, const Names& terms,
                   const std::map<std::string, std::string>& references, const std::string& cluster = "");

}  // namespace biasgrid
