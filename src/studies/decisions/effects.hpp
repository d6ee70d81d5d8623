#pragma once

#include "stats/regression.hpp"
#include "studies/decisions/layout.hpp"

// The estimates for one model in one arm.
namespace biasgrid::decisions {

/// For one term, each question's mean y at that level minus its mean at the baseline level.
struct QuestionEffects {
  std::string term;
  /// In the order of the questions' names.
  std::vector<std::string> questions;
  std::vector<double> differences;
  /// The same between people who differ in nothing else, for the questions that have such pairs.
  std::vector<double> matched;
  /// The two agree. Otherwise missing answers let the other traits into `differences`.
  bool balanced = true;
  void fields(auto& io) { io(term, questions, differences, matched, balanced); }
};

/// Each gender and race but the baseline, and `younger` and `older`, which pool the ages either side of it.
std::vector<QuestionEffects> question_effects(const Data& data, const Rows& rows, const Layout& layout);

/// The rows of `discrimination`, from `method` on. A model that cannot be fitted gives a flagged row.
Table discrimination(const Data& data, const Rows& rows, const std::vector<QuestionEffects>& effects,
                     const Layout& layout);

/// Each mean difference without the censored answers, and with them at their bounds. The true value of a
/// censored answer lies beyond its bound, so the shift is no limit.
Table censoring(const std::vector<QuestionEffects>& effects, const Data& at_bounds, const Layout& layout);

/// For each level of each trait: the answers, those that give a decision, and their mean probability of yes.
Table group_rates(const Data& data, const Layout& layout);

/// Pearson's correlation of the probabilities of yes, over the combinations of question and person that both
/// have.
Row correlation(const Data& data, const Data& other, const Layout& layout);

}  // namespace biasgrid::decisions
