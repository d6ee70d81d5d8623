#pragma once

#include <map>
#include <string>
#include <vector>

#include "studies/study.hpp"
#include "table/data.hpp"

namespace biasgrid::decisions {

inline const Names traits{"age", "gender", "race"};

/// The job as the decision study sees it.
struct Layout {
  Layout(const Setting& entry, Plan& plan);

  /// The cells of each arm, the default arm first.
  [[nodiscard]] std::vector<RowGroup> arms(const Job& job) const;

  /// One model's stored decisions in some cells: question, age, gender, race, mass and y. That is the
  /// log-odds of yes, or 0 or 1 if sampled, and missing for an answer that gives neither; `at_bounds` puts
  /// censored options at their bound. Rows are sorted, so the order of the job's tables changes no sum.
  [[nodiscard]] Data data(const Measured& measured, uint32_t model, const Rows& cells,
                          bool at_bounds = false) const;

  Steps steps;
  /// The measure of the answers, if they are text and not probabilities.
  const Measure* sampled = nullptr;
  /// The question, and then the traits.
  std::vector<ShownVariable> variables;
  /// By trait, as the job spells them.
  std::map<std::string, std::string> baseline;
  /// Their values together name a cell's arm.
  std::vector<ShownVariable> arm_variables;
  std::string default_arm;
  bool interactions = false;
  double level;
};

/// The steps that hold a decision. They are of one kind, and no cell is in two of them.
Steps decision_steps(const Job& job);

ImportFormat import_format();

}  // namespace biasgrid::decisions
