#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "base/random.hpp"
#include "stats/distributions.hpp"
#include "stats/power.hpp"
#include "stats/regression.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

TEST(Power, StudiesPlannedFromAPilotHaveTheStatedPower) {
  constexpr int studies = 2000;
  boost::random::normal_distribution<double> normal;
  for (const auto& [clusters, samples] : {std::pair{15, 50}, {70, 2}}) {
    int found = 0;
    for (int study = 0; study < studies; ++study) {
      RandomStream random(clusters, study);
      std::vector<Observation> pilot;
      for (uint64_t unit = 0; unit < 70; ++unit) {
        const double own = 0.5 * normal(random);
        for (uint64_t left = 1 + random.below(8); left > 0; --left)
          pilot.push_back({unit, own + normal(random)});
      }
      const double effect = VarianceParts(pilot).detectable(clusters, samples, 0.05, 0.8);
      std::vector<double> means(clusters);
      for (double& mean : means)
        mean = effect + (0.5 * normal(random)) + (normal(random) / std::sqrt(samples));
      const Coefficient result = mean_with_error(means);
      found += two_sided_p(result.estimate / result.std_error, result.df) < 0.05 ? 1 : 0;
    }
    EXPECT_NEAR(static_cast<double>(found) / studies, 0.8, 0.05) << clusters;
  }
}

}  // namespace

}  // namespace biasgrid
