#pragma once

#include <string>
#include <vector>

#include "stats/bootstrap.hpp"
#include "stats/means.hpp"
#include "table/verbs.hpp"

namespace biasgrid {

// The columns in which tables give an estimate. Each kind of interval is spelt in one place.

/// NAME, then PREFIX_low and PREFIX_high. The prefix is the name unless one is given.
Row interval_columns(const std::string& name, const Interval& interval, const std::string& prefix = "");

/// `n`, the count under its own name, and `share` with Wilson's interval.
Row share_columns(const std::string& name, int64_t count, int64_t total, double level);

/// estimate, std_error, df, p_value, ci_low and ci_high, from Student's t.
Row coefficient_columns(const Coefficient& coefficient, double level);
inline const Names coefficient_names = {"estimate", "std_error", "df", "p_value", "ci_low", "ci_high"};

/// boot_low, boot_high and the other columns of a bootstrap interval.
Row bootstrap_columns(const BootstrapSummary& summary, double units);
inline const Names bootstrap_names = {"boot_low", "boot_high", "boot_method", "boot_units", "boot_undefined"};

/// `row` (of the main table, from 1), `replicate` and `value`.
Table replicate_table(const std::vector<BootstrapSummary>& summaries);

/// Missing if the whole is 0.
double share_of(double part, double whole);

}  // namespace biasgrid
