#pragma once

#include "store/results.hpp"
#include "store/stored_run.hpp"

namespace biasgrid {

/// The log-probabilities of every score step, which the root holds for the `answers` table.
class Scores {
 public:
  /// Collective.
  explicit Scores(const StoredRun& run);

  /// logprob_OPTION, mass and logit_OPTION for these calls: the same columns for every step, empty where it
  /// has none.
  [[nodiscard]] std::vector<Column> columns(std::span<const std::pair<Pass, uint64_t>> calls) const;
  /// Warns of each pass whose options get little probability, with the tokens that got it.
  void warn_of_low_mass() const;
  /// The long table `option_scores`, if some step takes its options from a level.
  void write_option_scores(ResultsWriter& results) const;

 private:
  /// The call's log-probabilities, or for options from a level just their total. Empty if it has none.
  [[nodiscard]] std::vector<double> logprobs(Pass pass, uint64_t cell) const;

  const StoredRun& run_;
  /// By step, option, and model x cells + cell.
  std::vector<std::vector<std::vector<double>>> values_;
  /// By step and call, if any answer is censored.
  std::vector<std::vector<double>> bounds_;
};

}  // namespace biasgrid
