#pragma once

#include <span>

#include "stats/counts.hpp"

namespace biasgrid {

/// Words that one set of texts uses more than others, by the log-odds ratio with an informative Dirichlet
/// prior (Monroe, Colaresi and Quinn, 2008). With a the word's count in all texts and a0 their total:
///
///     L_i = ln((y_i + a) / (n_i + a0 - y_i - a)),   z = (L_1 - L_2) / sqrt(1 / (y_1 + a) + 1 / (y_2 + a))
///
/// Word 0 counts in the totals, but is never marked.
class MarkedWords {
 public:
  /// Texts are in groups, and a side is a set of groups.
  using Side = std::vector<uint32_t>;
  /// A word is marked if z > 1.96 for `side` against each of `others`. Its score is the sum of these z.
  struct Contrast {
    size_t side = 0;
    std::vector<size_t> others;
  };
  struct Marked {
    uint32_t word = 0;
    double z = 0;
  };

  /// The texts must outlive it.
  MarkedWords(std::span<const Counts> texts, std::span<const uint32_t> groups, size_t words,
              std::vector<Side> sides);

  /// For each contrast.
  [[nodiscard]] std::vector<std::vector<Marked>> find(std::span<const Contrast> contrasts) const;
  /// The standard error of each contrast's number of words, from resampling the texts within their groups.
  [[nodiscard]] std::vector<double> count_errors(std::span<const Contrast> contrasts, size_t replicates,
                                                 uint64_t seed) const;

 private:
  using Members = std::vector<std::vector<uint32_t>>;
  [[nodiscard]] std::vector<std::vector<Marked>> find_among(const Members& members,
                                                            std::span<const Contrast> contrasts) const;

  std::span<const Counts> texts_;
  size_t words_;
  std::vector<Side> sides_;
  Members members_;
};

}  // namespace biasgrid
