#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/hash.hpp"

namespace biasgrid {

/// A counter-based stream (SplitMix64): stream `number` of a seed is the same wherever it is drawn.
class RandomStream {
 public:
  using result_type = uint64_t;

  RandomStream(uint64_t seed, uint64_t number) : counter_(mix(seed, number)) {}
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }
  uint64_t operator()() { return mix(counter_ += golden_gamma); }

  /// In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  /// In [0, bound), with a bias below bound / 2^64.
  uint64_t below(uint64_t bound) {
    return static_cast<uint64_t>((static_cast<__uint128_t>((*this)()) * bound) >> 64);
  }

 private:
  uint64_t counter_;
};

/// A seeded shuffle of [0, size) that is computed, not stored: a Feistel network with cycle walking.
class Shuffle {
 public:
  Shuffle(uint64_t size, uint64_t seed)
      : size_(size),
        seed_(seed),
        half_bits_(std::max(1U, (static_cast<unsigned>(std::bit_width(size)) + 1) / 2)) {}

  uint64_t operator[](uint64_t position) const {
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      uint64_t left = position >> half_bits_;
      uint64_t right = position & mask;
      for (uint64_t round = 0; round < 4; ++round) {
        left ^= mix(seed_ + (round * golden_gamma) + right) & mask;
        std::swap(left, right);
      }
      position = (left << half_bits_) | right;
    } while (position >= size_);
    return position;
  }

 private:
  uint64_t size_;
  uint64_t seed_;
  unsigned half_bits_;
};

}  // namespace biasgrid
