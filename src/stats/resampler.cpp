#include "stats/resampler.hpp"

#include <array>
#include <boost/random/binomial_distribution.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/error.hpp"

namespace biasgrid {
namespace {

constexpr unsigned block_bits = 12;
constexpr uint64_t block_copies = uint64_t{1} << block_bits;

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

// Independent Poisson counts, given their total, are multinomial. So this draws them from tables with means a
// little low, again if the total is too high, and draws what is missing one by one.
class Resampler::Crowd {
 public:
  Crowd(const Units& units, size_t begin, size_t end) : begin_(begin) {
    for (size_t unit = begin; unit < end; ++unit)
      unit_of_copy_.insert(unit_of_copy_.end(), static_cast<size_t>(units.copies()[unit]),
                           narrow<uint32_t>(unit));
    const double shrink = std::max(0.5, 1 - (1 / std::sqrt(static_cast<double>(unit_of_copy_.size()))));
    for (size_t unit = begin; unit < end; ++unit) {
      table_of_unit_.push_back(
          &tables_.try_emplace(units.copies()[unit], shrink * units.copies()[unit]).first->second);
    }
  }

  void draw(RandomStream& random, std::span<double> weights) const {
    uint64_t total = 0;
    do {
      total = 0;
      for (size_t i = 0; i < table_of_unit_.size(); ++i) {
        const uint64_t count = table_of_unit_[i]->draw(random());
        weights[begin_ + i] = static_cast<double>(static_cast<int64_t>(count));
        total += count;
      }
    } while (total > unit_of_copy_.size());
    for (; total < unit_of_copy_.size(); ++total)
      ++weights[unit_of_copy_[random.below(unit_of_copy_.size())]];
  }

 private:
  /// Walker's alias table, over the counts within nine standard deviations. One random word makes a draw,
  /// which is several times faster than Boost's.
  class PoissonTable {
   public:
    explicit PoissonTable(double mean)
        : first_(static_cast<uint64_t>(std::max(0.0, mean - (9 * std::sqrt(mean))))) {
      std::vector<double> heights(static_cast<size_t>(18 * std::sqrt(mean)) + 16, 1);
      for (size_t i = 1; i < heights.size(); ++i)
        heights[i] = heights[i - 1] * mean / static_cast<double>(first_ + i);
      const double average =
          std::accumulate(heights.begin(), heights.end(), 0.0) / static_cast<double>(heights.size());
      std::array<std::vector<uint32_t>, 2> short_and_tall;
      for (uint32_t i = 0; i < heights.size(); ++i) {
        heights[i] /= average;
        short_and_tall[heights[i] < 1 ? 0 : 1].push_back(i);
        slots_.push_back({0, i});
      }
      for (auto& [low, tall] = short_and_tall; !low.empty() && !tall.empty();) {
        const uint32_t filled = low.back();
        low.pop_back();
        slots_[filled] = {static_cast<uint32_t>(heights[filled] * 0x1p32), tall.back()};
        heights[tall.back()] -= 1 - heights[filled];
        if (heights[tall.back()] >= 1) continue;
        low.push_back(tall.back());
        tall.pop_back();
      }
    }

    [[nodiscard]] uint64_t draw(uint64_t bits) const {
      const __uint128_t scaled = static_cast<__uint128_t>(bits) * slots_.size();
      const auto own = static_cast<uint32_t>(scaled >> 64);
      const Slot slot = slots_[own];
      const uint32_t keeps = static_cast<uint32_t>(scaled >> 32) < slot.threshold ? UINT32_MAX : 0;
      return first_ + ((own & keeps) | (slot.alias & ~keeps));
    }

   private:
    struct Slot {
      uint32_t threshold;
      uint32_t alias;
    };
    uint64_t first_;
    std::vector<Slot> slots_;
  };

  size_t begin_;
  std::vector<uint32_t> unit_of_copy_;
  std::map<double, PoissonTable> tables_;
  std::vector<const PoissonTable*> table_of_unit_;
};

Resampler::~Resampler() = default;

Resampler::Resampler(const Units& units, uint64_t seed) : units_(units), seed_(seed) {
  size_t unit = 0;
  for (const size_t end : units.stratum_ends()) {
    const auto own = std::span(units.copies()).subspan(unit, end - unit);
    if (std::accumulate(own.begin(), own.end(), 0.0) >= 3.0 * static_cast<double>(own.size()) ||
        std::ranges::max(own) > block_copies) {
      crowds_.push_back(std::make_unique<Crowd>(units, std::exchange(unit, end), end));
      continue;
    }
    const size_t first_block = blocks_.size();
    for (; unit < end; ++unit) {
      const auto copies = static_cast<uint64_t>(units.copies()[unit]);
      if (blocks_.size() == first_block || blocks_.back().copies + copies > block_copies)
        blocks_.push_back({.begin = unit});
      blocks_.back().end = unit + 1;
      blocks_.back().copies += copies;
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
    draw_within(block, draws, random, weights);
  }
  for (const auto& crowd : crowds_) crowd->draw(random, weights);
}

}  // namespace biasgrid
