// How often each 95% cluster interval covers the truth, in simulated studies: coverage [STUDIES]
#include <boost/random/beta_distribution.hpp>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include <fmt/format.h>
#include "base/strings.hpp"
#include "stats/sum_statistics.hpp"

namespace biasgrid {
namespace {

constexpr int cluster_size = 200;

struct Case {
  std::string name;
  double truth;
  /// One cluster's total over its rows, and for a ratio of shares a second one.
  std::function<std::pair<double, double>(RandomStream&)> draw;
  bool is_ratio = false;
};

double normal(RandomStream& random) { return boost::random::normal_distribution()(random); }

double count_with_beta_share(double a, double b, RandomStream& random) {
  return boost::random::binomial_distribution(cluster_size,
                                              boost::random::beta_distribution(a, b)(random))(random);
}

std::vector<Case> all_cases() {
  const auto total = [](double effect, RandomStream& r) {
    return std::pair((cluster_size * effect) + (std::sqrt(cluster_size) * normal(r)), 0.0);
  };
  return {{"mean, normal effects", 0, [=](RandomStream& r) { return total(normal(r), r); }},
          {"mean, lognormal effects", std::exp(0.5),
           [=](RandomStream& r) { return total(std::exp(normal(r)), r); }},
          {"share, beta(0.5, 5)", 1.0 / 11,
           [](RandomStream& r) { return std::pair(count_with_beta_share(0.5, 5, r), 0.0); }},
          {"ratio of shares, beta(1, 5) to beta(0.5, 5)", 11.0 / 6,
           [](RandomStream& r) {
             const double first = count_with_beta_share(1, 5, r);
             return std::pair(first, count_with_beta_share(0.5, 5, r));
           },
           true}};
}

SumStatistics simulate(const Case& kind, size_t clusters, RandomStream random) {
  Units units;
  for (size_t i = 0; i < clusters; ++i) units.add(0);
  SumStatistics study(units, 3);
  for (size_t i = 0; i < clusters; ++i) {
    const auto [first, second] = kind.draw(random);
    study.add(i, 0, first);
    study.add(i, 1, cluster_size);
    study.add(i, 2, second);
  }
  if (kind.is_ratio) {
    study.add_ratio_of_shares(0, 1, 2, 1);
  } else {
    study.add_ratio(0, 1);
  }
  return study;
}

void print_row(const Case& kind, size_t clusters, uint64_t studies) {
  std::array<double, interval_method_names.size()> covered{};
  for (uint64_t study = 0; study < studies; ++study) {
    const SumStatistics data = simulate(kind, clusters, RandomStream(hash_bytes(kind.name, clusters), study));
    for (size_t method = 0; method < covered.size(); ++method) {
      const auto summary = bootstrap(
          data, {.replicates = 2000, .method = static_cast<IntervalMethod>(method), .seed = study})[0];
      covered[method] += summary.low <= kind.truth && kind.truth <= summary.high ? 1 : 0;
    }
  }
  fmt::print("| {} | {} |", kind.name, clusters);
  for (const double count : covered) fmt::print(" {:.1f} |", 100 * count / static_cast<double>(studies));
  fmt::print("\n");
}

}  // namespace
}  // namespace biasgrid

int main(int argc, char** argv) {
  const auto studies = static_cast<uint64_t>(biasgrid::parse_number(argc > 1 ? argv[1] : "").value_or(2000));
  fmt::print("| case | clusters | percentile | bca | expanded | studentized |\n|---|---|---|---|---|---|\n");
  for (const auto& kind : biasgrid::all_cases()) {
    for (const size_t clusters : {70, 15}) biasgrid::print_row(kind, clusters, studies);
  }
}
