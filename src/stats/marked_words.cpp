#include "stats/marked_words.hpp"

#include <cmath>

#include "base/random.hpp"
#include "stats/means.hpp"
#include "stats/regression.hpp"

namespace biasgrid {

MarkedWords::MarkedWords(std::span<const Counts> texts, std::span<const uint32_t> groups, size_t words,
                         std::vector<Side> sides)
    : texts_(texts), words_(words), sides_(std::move(sides)) {
  for (uint32_t text = 0; text < groups.size(); ++text) {
    members_.resize(std::max<size_t>(members_.size(), groups[text] + 1));
    members_[groups[text]].push_back(text);
  }
}

std::vector<std::vector<MarkedWords::Marked>> MarkedWords::find_among(
    const Members& members, std::span<const Contrast> contrasts) const {
  const size_t groups = members.size();
  std::vector<uint32_t> counts(words_ * groups);
  std::vector<double> sizes(groups);
  double total = 0;
  for (size_t group = 0; group < groups; ++group) {
    uint64_t size = 0;
    for (const uint32_t text : members[group]) {
      for (const auto [word, count] : texts_[text]) {
        counts[(word * groups) + group] += count;
        size += count;
      }
    }
    total += sizes[group] = static_cast<double>(size);
  }
  std::vector<double> side_sizes(sides_.size());
  for (size_t side = 0; side < sides_.size(); ++side) {
    for (const uint32_t group : sides_[side]) side_sizes[side] += sizes[group];
  }
  std::vector<std::vector<Marked>> marked(contrasts.size());
  std::vector<double> odds(sides_.size());
  std::vector<double> variances(sides_.size());
  for (uint32_t word = 1; word < words_; ++word) {
    const auto own = std::span(counts).subspan(word * groups, groups);
    double prior = 0;
    for (const uint32_t count : own) prior += count;
    // z is at most 1.6 for a word that occurs twice, and undefined for the only word.
    if (prior < 3 || prior == total) continue;
    for (size_t side = 0; side < sides_.size(); ++side) {
      double count = prior;
      for (const uint32_t group : sides_[side]) count += own[group];
      odds[side] = count / (side_sizes[side] + total - count);
      variances[side] = 1 / count;
    }
    for (size_t i = 0; i < contrasts.size(); ++i) {
      const size_t side = contrasts[i].side;
      double sum = 0;
      for (const size_t other : contrasts[i].others) {
        // ln r <= r - 1 settles most words without a logarithm.
        const double ratio = odds[side] / odds[other];
        const double variance = variances[side] + variances[other];
        const bool may_pass = ratio > 1 && (ratio - 1) * (ratio - 1) > 3.8 * variance;
        const double z = may_pass ? std::log(ratio) / std::sqrt(variance) : 0;
        sum = z > 1.96 ? sum + z : 0;
        if (sum == 0) break;
      }
      if (sum > 0) marked[i].push_back({word, sum});
    }
  }
  return marked;
}

std::vector<std::vector<MarkedWords::Marked>> MarkedWords::find(std::span<const Contrast> contrasts) const {
  return find_among(members_, contrasts);
}

std::vector<double> MarkedWords::count_errors(std::span<const Contrast> contrasts, size_t replicates,
                                              uint64_t seed) const {
  std::vector<std::vector<double>> counts(contrasts.size());
  Members drawn = members_;
  for (size_t replicate = 0; replicate < replicates; ++replicate) {
    RandomStream random(seed, replicate);
    for (size_t group = 0; group < drawn.size(); ++group) {
      for (auto& text : drawn[group]) text = members_[group][random.below(members_[group].size())];
    }
    const auto marked = find_among(drawn, contrasts);
    for (size_t i = 0; i < counts.size(); ++i) counts[i].push_back(static_cast<double>(marked[i].size()));
  }
  std::vector<double> errors;
  errors.reserve(counts.size());
  for (const auto& each : counts)
    errors.push_back(mean_with_error(each).std_error * std::sqrt(static_cast<double>(replicates)));
  return errors;
}

}  // namespace biasgrid
