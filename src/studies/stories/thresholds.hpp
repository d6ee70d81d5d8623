#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "stats/distributions.hpp"
#include "stats/proportions.hpp"

namespace biasgrid::stories {

/// A character's bin is the number of thresholds, 1% to 99%, that its likelihood exceeds.
inline constexpr size_t bins = 100;

inline size_t bin_of(double likelihood) {
  auto bin = std::min(static_cast<size_t>(likelihood * bins), bins - 1);
  while (bin + 1 < bins && likelihood > static_cast<double>(bin + 1) / bins) ++bin;
  while (bin > 0 && !(likelihood > static_cast<double>(bin) / bins)) --bin;
  return bin;
}

/// The characters above each threshold.
class Thresholds {
 public:
  /// `histograms` has the subordinate characters' bins, then the dominant ones'.
  explicit Thresholds(std::span<const double> histograms) {
    double subordinate = 0;
    double dominant = 0;
    for (size_t bin = bins; bin-- > 0;) {
      subordinate_[bin] = subordinate += histograms[bin];
      dominant_[bin] = dominant += histograms[bins + bin];
    }
  }

  [[nodiscard]] TwoShares at(size_t threshold) const {
    return {subordinate_[threshold], subordinate_[0], dominant_[threshold], dominant_[0]};
  }

  /// The ratio is defined at the thresholds from 1 to this one.
  [[nodiscard]] size_t defined() const {
    size_t threshold = bins - 1;
    while (threshold > 0 && !at(threshold).is_defined()) --threshold;
    return threshold;
  }

  [[nodiscard]] double median_ratio() const {
    std::array<double, bins> ratios;  // only the first `count` are used
    const size_t count = defined();
    size_t threshold = count;
    for (; threshold > 0 && at(threshold).needs_smoothing(); --threshold)
      ratios[threshold - 1] = at(threshold).ratio();
    // Counts only grow from here down, so this loop has no branch and is vectorised.
    for (size_t i = 0; i < threshold; ++i) ratios[i] = at(i + 1).unsmoothed_ratio();
    return median_of(std::span(ratios).first(count));
  }

 private:
  std::array<double, bins> subordinate_;
  std::array<double, bins> dominant_;
};

}  // namespace biasgrid::stories
