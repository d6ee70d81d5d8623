#include "stats/resampler.hpp"

#include <array>
#include <boost/random/binomial_distribution.hpp>

namespace biasgrid {
namespace {

constexpr unsigned block_bits = 12;
constexpr uint64_t block_copies = uint64_t{1} << block_bits;
/// With this many copies, one binomial draw is faster than drawing them singly.
constexpr double many_copies = 48;

uint64_t binomial(uint64_t trials, double probability, RandomStream& random) {
  if (trials == 0 || probability >= 1) return trials;
  return boost::random::binomial_distribution<int64_t>(static_cast<int64_t>(trials), probability)(random);
}

}  // namespace

void Units::add(uint64_t stratum, uint64_t copies) {
  if (stratum_ends_.empty() || stratum != last_stratum_) stratum_ends_.push_back(0);
  last_stratum_ = stratum;
  copies_.push_back(static_cast<double>(copies));
  stratum_ends_.back() = copies_.size();
  count_ += copies_.back();
}

Resampler::Resampler(const Units& units, uint64_t seed) : units_(units), seed_(seed) {
  size_t unit = 0;
  for (const size_t end : units.stratum_ends()) {
    const size_t first_block = blocks_.size();
    for (bool is_open = false; unit < end; ++unit) {
      const auto copies = static_cast<uint64_t>(units.copies()[unit]);
      const bool stands_alone = units.copies()[unit] >= many_copies;
      if (!is_open || stands_alone || blocks_.back().copies + copies > block_copies)
        blocks_.push_back({.begin = unit});
      blocks_.back().end = unit + 1;
      blocks_.back().copies += copies;
      is_open = !stands_alone;
    }
    uint64_t left = 0;
    for (size_t block = blocks_.size(); block-- > first_block;)
      blocks_[block].copies_left = left += blocks_[block].copies;
    blocks_[first_block].opens_stratum = true;
  }
}

void Resampler::draw_within(const Block& block, uint64_t draws, RandomStream& random,
                            std::span<double> weights) const {
  std::array<uint32_t, block_copies> counts;  // only the block's part is used
  std::fill_n(counts.begin(), block.copies, 0);
  constexpr unsigned per_word = 64 / block_bits;
  for (; block.copies == block_copies && draws >= per_word; draws -= per_word) {
    const uint64_t bits = random();
#pragma GCC unroll 5
    for (unsigned i = 0; i < per_word; ++i) ++counts[(bits >> (i * block_bits)) % block_copies];
  }
  for (; draws > 0; --draws) ++counts[random.below(block.copies)];
  if (block.copies == block.end - block.begin) {
    for (size_t i = 0; i < block.copies; ++i) weights[block.begin + i] = static_cast<int32_t>(counts[i]);
    return;
  }
  const uint32_t* count = counts.data();
  for (size_t unit = block.begin; unit < block.end; ++unit) {
    uint32_t total = 0;
    for (auto copies = static_cast<uint64_t>(units_.copies()[unit]); copies > 0; --copies) total += *count++;
    weights[unit] = total;
  }
}

void Resampler::draw(uint64_t replicate, std::span<double> weights) const {
  RandomStream random(seed_, replicate);
  uint64_t left = 0;
  for (const Block& block : blocks_) {
    // A multinomial draw as a chain of binomial ones.
    if (block.opens_stratum) left = block.copies_left;
    const uint64_t draws =
        binomial(left, static_cast<double>(block.copies) / static_cast<double>(block.copies_left), random);
    left -= draws;
    if (block.end - block.begin == 1) {
      weights[block.begin] = static_cast<double>(draws);
    } else {
      draw_within(block, draws, random, weights);
    }
  }
}

}  // namespace biasgrid
