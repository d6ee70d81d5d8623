#pragma once

#include <span>
#include <vector>

namespace biasgrid {

double normal_cdf(double z);
double normal_quantile(double probability);
/// Student's t. Infinite degrees of freedom give the normal distribution, and none give NaN.
double t_quantile(double probability, double df);
double two_sided_p(double t, double df);

/// R's default quantile (type 7) of sorted values.
double quantile_of_sorted(std::span<const double> sorted, double probability);
/// Overwrites the values. NaN if there are none.
double median_of(std::span<double> values);

/// Holm's (1979) adjustment, which bounds the chance of any false finding. NaNs stay and do not count.
std::vector<double> holm(std::span<const double> p_values);
/// Benjamini and Hochberg's (1995), which bounds the expected share of false findings.
std::vector<double> benjamini_hochberg(std::span<const double> p_values);

}  // namespace biasgrid
