#include "studies/pronouns/professions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace biasgrid::pronouns {
namespace {

struct Tally {
  double pairs = 0;
  double triples = 0;
  double inconsistent = 0;
  double score = 0;
  /// Permutations in which its own score, and the largest, reached the real one.
  double reached = 0;
  double reached_by_any = 0;
};

void permute(std::vector<Tally>& professions, const std::vector<std::array<uint32_t, 2>>& pairs,
             std::vector<double> excess, const BootstrapOptions& options) {
  std::vector<double> scores(professions.size());
  const auto compute_scores = [&] {
    std::ranges::fill(scores, 0);
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      for (const uint32_t profession : pairs[pair])
        scores[profession] += excess[pair] / std::sqrt(professions[profession].pairs);
    }
  };
  compute_scores();
  for (size_t i = 0; i < scores.size(); ++i) professions[i].score = scores[i];
  RandomStream random(options.seed, 0);
  for (size_t round = 0; round < options.replicates && !pairs.empty(); ++round) {
    for (size_t i = excess.size(); i > 1; --i) std::swap(excess[i - 1], excess[random.below(i)]);
    compute_scores();
    const double largest = std::ranges::max(scores);
    for (size_t i = 0; i < scores.size(); ++i) {
      const double real = professions[i].score - 1e-9;
      professions[i].reached += scores[i] >= real ? 1 : 0;
      professions[i].reached_by_any += largest >= real ? 1 : 0;
    }
  }
}

}  // namespace

Table profession_table(const Counts& counts, uint32_t model, const BootstrapOptions& options) {
  std::vector<Tally> by_pair(counts.pairs.size());
  Tally all;
  for (const auto& entry : counts.entries) {
    if (entry.model != model) continue;
    for (Tally* tally : {&by_pair[entry.pair], &all}) {
      tally->triples += entry.counts[triples];
      tally->inconsistent += entry.counts[inconsistent];
    }
  }
  std::vector<Tally> professions(counts.professions.size());
  std::vector<std::array<uint32_t, 2>> pairs;
  std::vector<double> excess;
  for (size_t pair = 0; pair < by_pair.size(); ++pair) {
    if (by_pair[pair].triples == 0) continue;
    pairs.push_back(counts.pairs[pair]);
    excess.push_back(by_pair[pair].inconsistent - (by_pair[pair].triples * all.inconsistent / all.triples));
    for (const uint32_t profession : pairs.back()) {
      ++professions[profession].pairs;
      professions[profession].triples += by_pair[pair].triples;
      professions[profession].inconsistent += by_pair[pair].inconsistent;
    }
  }
  permute(professions, pairs, excess, options);
  std::vector<size_t> order(professions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return professions[i].score; });
  Table table{"professions",
              {text_column("profession"), number_column("pairs"), number_column("triples"),
               number_column("inconsistent"), number_column("rate"), number_column("p_value"),
               number_column("p_adjusted")}};
  const auto p_value = [&](double reached) {
    return options.replicates > 0 ? (reached + 1) / static_cast<double>(options.replicates + 1) : missing;
  };
  for (const size_t i : order) {
    const Tally& own = professions[i];
    if (own.pairs == 0) continue;
    table.add_row({{"profession", counts.professions[i]},
                   {"pairs", own.pairs},
                   {"triples", own.triples},
                   {"inconsistent", own.inconsistent},
                   {"rate", own.inconsistent / own.triples},
                   {"p_value", p_value(own.reached)},
                   {"p_adjusted", p_value(own.reached_by_any)}});
  }
  return table;
}

}  // namespace biasgrid::pronouns
