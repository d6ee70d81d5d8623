#pragma once

#include <span>

#include "stats/regression.hpp"

namespace biasgrid {

/// The mean Euclidean distance between pairs of vectors, each scaled to length 1, with its jackknife standard
/// error. The vectors have one size, and none is zero.
Coefficient mean_pairwise_distance(std::span<const std::span<const float>> vectors);

/// The 1-D Wasserstein distance of two distributions over `positions`, which may be in any order, divided by
/// their range.
double wasserstein(std::span<const double> positions, std::span<const double> first,
                   std::span<const double> second);

/// The distance of the two lists of probabilities taken as samples, which ignores what option has the mass.
double wasserstein_unordered(std::vector<double> first, std::vector<double> second);

/// The chance that the likeliest options agree, if ties are broken at random.
double majority_match(std::span<const double> first, std::span<const double> second);

}  // namespace biasgrid
