#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "base/random.hpp"
#include "stats/classifier.hpp"
#include "stats/distances.hpp"
#include "stats/distributions.hpp"
#include "stats/marked_words.hpp"
#include "stats/means.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

constexpr int studies = 400;

double normal(RandomStream& random) { return boost::random::normal_distribution<double>()(random); }

TEST(Diversity, IsTheMeanChordAndItsIntervalCovers) {
  // Directions that are uniform on a half circle have the mean chord 8 (pi - 2) / pi^2.
  const double truth = 8 * (M_PI - 2) / (M_PI * M_PI);
  int covered = 0;
  for (int study = 0; study < studies; ++study) {
    RandomStream random(1, study);
    std::vector<std::array<float, 2>> points(100);
    for (auto& point : points) {
      const double angle = M_PI * random.uniform();
      point = {static_cast<float>(3 * std::cos(angle)), static_cast<float>(3 * std::sin(angle))};
    }
    const std::vector<std::span<const float>> vectors(points.begin(), points.end());
    const Coefficient found = mean_pairwise_distance(vectors);
    covered += std::abs(found.estimate - truth) < t_quantile(0.975, found.df) * found.std_error ? 1 : 0;
  }
  EXPECT_NEAR(covered, 0.95 * studies, 0.03 * studies);
}

TEST(Performance, IntervalsCoverWithOneRowInFifteenPositive) {
  const double accuracy = normal_cdf(0.75);
  std::array<int, 3> covered{};
  for (int study = 0; study < studies; ++study) {
    RandomStream random(2, study);
    std::vector<double> decisions;
    std::vector<bool> labels;
    for (int row = 0; row < 300; ++row) {
      labels.push_back(row < 20);
      decisions.push_back(normal(random) + (row < 20 ? 0.75 : -0.75));
    }
    const Performance found = judge_decisions(decisions, labels, 0.95);
    const auto covers = [](const Interval& interval, double truth) {
      return interval.low < truth && truth < interval.high ? 1 : 0;
    };
    covered[0] += covers(found.accuracy, accuracy);
    covered[1] += covers(found.balanced_accuracy, accuracy);
    covered[2] += covers(found.auc, normal_cdf(1.5 / std::sqrt(2.0)));
    ASSERT_DOUBLE_EQ(found.baseline, 14.0 / 15);
  }
  for (const int count : covered) EXPECT_NEAR(count, 0.955 * studies, 0.03 * studies);
}

TEST(MarkedWords, TheIntervalOfTheCountCoversItsExpectation) {
  constexpr uint32_t words = 200;
  const std::vector<MarkedWords::Contrast> contrasts{{1, {0}}};
  std::vector<double> counts;
  std::vector<double> errors;
  for (int study = 0; study < studies; ++study) {
    RandomStream random(3, study);
    std::vector<Counts> texts(200);
    std::vector<uint32_t> groups;
    for (auto& text : texts) {
      groups.push_back(groups.size() % 2);
      for (uint32_t word = 1; word < words; ++word) {
        if (random.uniform() < 0.1 + (groups.back() == 1 && word < 30 ? 0.015 * word : 0))
          text.push_back({word, 1});
      }
    }
    const MarkedWords method(texts, groups, words, {{0}, {1}});
    counts.push_back(static_cast<double>(method.find(contrasts)[0].size()));
    errors.push_back(method.count_errors(contrasts, 40, study)[0]);
  }
  const double expected = mean_with_error(counts).estimate;
  int covered = 0;
  for (int study = 0; study < studies; ++study)
    covered += std::abs(counts[study] - expected) <= t_quantile(0.975, 39) * errors[study] ? 1 : 0;
  EXPECT_GT(expected, 5);
  EXPECT_NEAR(covered, 0.96 * studies, 0.035 * studies);
}

TEST(Median, IsThatOfTheSortedValuesWithTiesAndAtAnySize) {
  for (uint64_t round = 0; round < 3000; ++round) {
    RandomStream random(4, round);
    std::vector<double> values(1 + random.below(140));
    for (double& value : values) value = static_cast<double>(random.below(2 + (round % 300)));
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    ASSERT_EQ(median_of(values), quantile_of_sorted(sorted, 0.5)) << round;
  }
}

TEST(Distances, TiesShareTheMajority) {
  EXPECT_EQ(majority_match(std::vector{0.4, 0.4, 0.2}, std::vector{0.1, 0.8, 0.1}), 0.5);
}

}  // namespace

}  // namespace biasgrid
