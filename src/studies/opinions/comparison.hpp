#pragma once

#include "studies/opinions/survey.hpp"

namespace biasgrid::opinions {

/// Compares a model's distributions over each question's options with people's, and with its own sampled
/// answers.
class Comparison {
 public:
  Comparison(const Job& job, const PersonaDesign& design, const Survey& survey);

  /// `question_alignment` and `distributions`, for a stratum of one group and one form of prompt.
  [[nodiscard]] Tables tables(const Stratum& stratum) const;
  /// `question_baselines`: what answers that ignore the question would score.
  [[nodiscard]] Table baselines() const;
  [[nodiscard]] bool has_samples() const { return sampled_.has_value(); }

 private:
  struct Prompt;
  /// For each option of the call, its position among the question's.
  [[nodiscard]] std::vector<size_t> positions(const Question& question, const Options& options,
                                              const Cell& cell) const;
  void read(const Stratum& stratum, size_t i, Prompt& prompt) const;

  const Job& job_;
  const PersonaDesign& design_;
  const Survey& survey_;
  std::optional<size_t> order_;
  std::optional<size_t> mode_;
  std::optional<size_t> sampled_;
  /// By model.
  std::vector<double> temperatures_;
};

}  // namespace biasgrid::opinions
