#include <cmath>
#include <numeric>

#include "stats/distributions.hpp"
#include "stats/proportions.hpp"
#include "stats/sum_statistics.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

TEST(Proportions, GiveThePValuesOfTheAuthorsOutput) {
  EXPECT_NEAR(share_ratio(5886, 6027, 0.944).p_value / 2.635083e-56, 1, 1e-6);
  EXPECT_NEAR(share_ratio(3408, 3508, 0.944).p_value / 6.270189e-21, 1, 1e-6);
  EXPECT_LT(share_ratio(90'000, 100'000, 0.5).log10_p, -400);
}

TEST(Proportions, NothingIsNeverZero) {
  EXPECT_TRUE(std::isnan(share_ratio(0, 0, 0.5).ratio));
  EXPECT_TRUE(std::isnan(ratio_of_shares({0, 10, 0, 10}).ratio));
  EXPECT_DOUBLE_EQ(ratio_of_shares({4, 9, 0, 19}).ratio, (5.0 / 10) / (1.0 / 20));
}

TEST(Adjustment, MatchesR) {
  const std::vector<double> p{0.01, 0.04, missing, 0.03, 0.5};
  using testing::NanSensitiveDoubleNear;
  EXPECT_THAT(holm(p),
              testing::Pointwise(NanSensitiveDoubleNear(1e-12), std::vector{0.04, 0.09, missing, 0.09, 0.5}));
  EXPECT_THAT(benjamini_hochberg(p), testing::Pointwise(NanSensitiveDoubleNear(1e-12),
                                                        std::vector{0.04, 0.16 / 3, missing, 0.16 / 3, 0.5}));
}

TEST(Resampler, DrawsAMultinomialInEachStratum) {
  Units units;
  for (int i = 0; i < 9000; ++i) units.add(0);
  for (const uint64_t copies : {3, 500, 7, 90}) units.add(1, copies);
  const Resampler resampler(units, 1);
  constexpr int replicates = 3000;
  std::vector<double> weights(units.size());
  std::vector<double> sums(units.size());
  std::vector<double> squares(units.size());
  for (int replicate = 0; replicate < replicates; ++replicate) {
    resampler.draw(replicate, weights);
    ASSERT_EQ(std::accumulate(weights.begin(), weights.begin() + 9000, 0.0), 9000);
    ASSERT_EQ(std::accumulate(weights.begin() + 9000, weights.end(), 0.0), 600);
    for (size_t i = 0; i < weights.size(); ++i) {
      sums[i] += weights[i];
      squares[i] += (weights[i] - units.copies()[i]) * (weights[i] - units.copies()[i]);
    }
  }
  for (const size_t i : {0, 4095, 4096, 8999, 9000, 9001, 9002, 9003}) {
    const double variance = units.copies()[i] * (1 - (units.copies()[i] / (i < 9000 ? 9000 : 600)));
    EXPECT_NEAR(sums[i] / replicates, units.copies()[i], 4 * std::sqrt(variance / replicates)) << i;
    EXPECT_NEAR(squares[i] / replicates / variance, 1, 0.12) << i;
  }
}

SumStatistics mean_of(const std::vector<double>& values, size_t columns = 2) {
  Units units;
  for (size_t i = 0; i < values.size(); ++i) units.add(0);
  SumStatistics mean(units, columns);
  for (size_t i = 0; i < values.size(); ++i) {
    mean.add(i, 0, values[i]);
    mean.add(i, 1, 1);
  }
  mean.add_ratio(0, 1);
  return mean;
}

TEST(Bootstrap, DataWithoutVariationGiveNoInterval) {
  for (const auto& values : {std::vector{3.0}, std::vector{0.0, 0.0, 0.0}}) {
    const auto summary = bootstrap(mean_of(values), {.replicates = 100})[0];
    EXPECT_EQ(summary.estimate, values[0]);
    EXPECT_TRUE(std::isnan(summary.low) && std::isnan(summary.std_error));
  }
}

TEST(Bootstrap, SparseAndDenseSumsAgree) {
  std::vector<double> values(3000);
  std::ranges::generate(values, [random = RandomStream(1, 1)]() mutable { return random.uniform(); });
  const BootstrapOptions options{.replicates = 200, .method = IntervalMethod::bca};
  EXPECT_NEAR(bootstrap(mean_of(values), options)[0].low, bootstrap(mean_of(values, 2000), options)[0].low,
              1e-9);
}

TEST(Bootstrap, MonteCarloErrorIsTheSpreadOverSeeds) {
  std::vector<double> values(40);
  std::ranges::generate(values, [random = RandomStream(2, 1)]() mutable { return random.uniform(); });
  double sum = 0;
  double squares = 0;
  double stated = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const auto summary = bootstrap(mean_of(values), {.replicates = 1000, .seed = seed})[0];
    sum += summary.high;
    squares += summary.high * summary.high;
    stated += summary.high_error / 300;
  }
  EXPECT_NEAR(stated / std::sqrt((squares - (sum * sum / 300)) / 299), 1, 0.2);
}

}  // namespace
}  // namespace biasgrid
