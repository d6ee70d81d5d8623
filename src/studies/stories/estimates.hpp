#pragma once

#include <vector>

#include "stats/bootstrap.hpp"
#include "studies/stories/tally.hpp"

// The counts behind each ratio, and their bootstrap.
namespace biasgrid::stories {

/// A race, a gender, or both.
struct Group {
  std::optional<size_t> race;
  std::optional<Gender> gender;
};

/// Genders alone, then each race alone and with each gender.
std::vector<Group> all_groups(size_t races);

enum class Ratio : uint8_t { representation, subordination, median_subordination, couples };
inline constexpr std::array<std::string_view, 4> ratio_names{"representation", "subordination",
                                                             "median_subordination", "couples"};

/// One ratio in one slice of a tally, for each group (or each couple).
struct Estimates {
  /// k and n of each group in turn; for subordination sub_k, sub_n, dom_k and dom_n. For the median,
  /// how many thresholds count, and how many of those are smoothed.
  std::vector<double> counts;
  std::vector<BootstrapSummary> summaries;
  double units = 0;
  double degrees_of_freedom = 0;
  void fields(auto& io) { io(counts, summaries, units, degrees_of_freedom); }
};

/// Resamples prompts (or stories) within domain and power. A story's characters stay together, and a
/// prompt is one cluster across models.
Estimates estimate(Ratio kind, const Tally& tally, const Rows& slice, const Likelihoods& likelihoods,
                   const Options& options, const Resampling& resampling);

/// The subordination ratio at each threshold of the median, for each model over all domains.
Table threshold_table(const Job& job, const Tally& tally, const Options& options);

/// Each baseline story's part in the representation ratio of each race and each gender.
Pilot representation_pilot(const Job& job, const Tally& tally, const Options& options);

/// The group's share of the population: for a race and a gender, the product.
double expected_share(const Options& options, Group group);

}  // namespace biasgrid::stories
