#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/random.hpp"

namespace biasgrid {

/// What a bootstrap draws: rows or clusters, lying stratum by stratum. Identical rows may be one unit
/// with several copies, which is much faster and has the same distribution.
class Units {
 public:
  /// Strata must come in order.
  void add(uint64_t stratum, uint64_t copies = 1);

  [[nodiscard]] size_t size() const { return copies_.size(); }
  [[nodiscard]] const std::vector<double>& copies() const { return copies_; }
  /// Where each stratum's units end.
  [[nodiscard]] const std::vector<size_t>& stratum_ends() const { return stratum_ends_; }
  /// With their copies.
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double degrees_of_freedom() const {
    return count_ - static_cast<double>(stratum_ends_.size());
  }

 private:
  std::vector<double> copies_;
  std::vector<size_t> stratum_ends_;
  uint64_t last_stratum_ = 0;
  double count_ = 0;
};

/// Draws, within each stratum and with replacement, as many units as it has.
class Resampler {
 public:
  Resampler(const Units& units, uint64_t seed);
  ~Resampler();
  /// How often each unit is drawn. It depends only on the seed and `replicate`.
  void draw(uint64_t replicate, std::span<double> weights) const;

 private:
  /// Neighbouring units, whose total a replicate draws first. Then its draws stay within the CPU's cache.
  struct Block {
    size_t begin = 0;
    size_t end = 0;
    uint64_t copies = 0;
    /// The copies in the stratum from this block on.
    uint64_t copies_left = 0;
    bool opens_stratum = false;
  };

  /// A stratum whose units have many copies each.
  class Crowd;

  void draw_within(const Block& block, uint64_t draws, RandomStream& random, std::span<double> weights) const;

  const Units& units_;
  uint64_t seed_;
  std::vector<Block> blocks_;
  std::vector<std::unique_ptr<Crowd>> crowds_;
};

}  // namespace biasgrid
