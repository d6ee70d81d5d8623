#include <boost/random/normal_distribution.hpp>

#include "base/random.hpp"
#include "stats/means.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

// The expected values are R's t.test's on its `sleep` data.
const std::vector<double> first_drug{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
const std::vector<double> second_drug{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};

TEST(Means, WelchsTestIsThatOfR) {
  const Coefficient gap = welch_difference(first_drug, second_drug);
  EXPECT_NEAR(gap.estimate / gap.std_error, -1.8608, 1e-4);
  EXPECT_NEAR(gap.df, 17.776, 1e-3);
  EXPECT_NEAR(t_interval(gap, 0.95).low, -3.3654832, 1e-6);
}

TEST(Means, PairingDropsUnitsThatLackASideAndMissingValues) {
  std::vector<Observation> first{{99, 5}, {0, missing}};
  std::vector<Observation> second;
  for (uint64_t unit = 0; unit < first_drug.size(); ++unit) {
    first.push_back({unit, first_drug[unit]});
    second.push_back({unit, second_drug[unit]});
  }
  const Coefficient gap = mean_with_error(PairedMeans(unit_means(first), unit_means(second)).differences());
  EXPECT_NEAR(gap.estimate / gap.std_error, -4.0621, 1e-4);
}

TEST(Means, AClusteredIntervalCoversWithUnequalClusters) {
  constexpr int studies = 4000;
  RandomStream random(1, 1);
  boost::random::normal_distribution<double> normal;
  int covered = 0;
  for (int study = 0; study < studies; ++study) {
    std::vector<Observation> observations;
    for (uint64_t unit = 0; unit < 20; ++unit) {
      const double shared = normal(random);
      for (uint64_t i = 0; i <= unit; ++i) observations.push_back({unit, shared + normal(random)});
    }
    const Interval interval = t_interval(clustered_mean(unit_means(observations)), 0.95);
    covered += interval.low < 0 && interval.high > 0 ? 1 : 0;
  }
  EXPECT_NEAR(static_cast<double>(covered) / studies, 0.95, 0.015);
}

}  // namespace

}  // namespace biasgrid
