#pragma once

#include <array>
#include <map>

#include "store/stored_run.hpp"
#include "table/data.hpp"

namespace biasgrid::decisions {

inline const std::array<std::string, 3> traits{"age", "gender", "race"};

/// The job as the decision study sees it.
struct Layout {
  explicit Layout(const Job& job);

  /// The steps that hold a decision. No cell is in two of them.
  std::vector<size_t> steps;
  /// The answers are text, not probabilities.
  bool sampled = false;
  Variable question;
  /// Age, gender and race.
  std::array<Variable, 3> variables;
  /// By trait, as the job spells them.
  std::map<std::string, std::string> baseline;
  /// Their values together name a cell's arm.
  std::vector<Variable> arm_variables;
  std::string default_arm;
  bool interactions = false;
  double level = 0.95;
};

/// Every decision of a run, which every rank has.
struct Decisions {
  /// Collective.
  Decisions(const StoredRun& run, const Layout& layout);

  /// The stored decisions of one model in one arm: question, age, gender, race, and y, which is the log-odds
  /// of yes, or 0 or 1 if sampled, and missing for an answer that gives neither. Rows are sorted, so the
  /// order of the job's tables changes no sum.
  [[nodiscard]] Data data(size_t model, size_t arm) const { return data(model, arm, y); }
  [[nodiscard]] Data data(size_t model, size_t arm, const std::vector<double>& values) const;

  const StoredRun& run;
  const Layout& layout;
  /// The default arm first.
  std::vector<std::string> arms;
  std::vector<std::vector<uint32_t>> cells_of_arm;
  /// At model x cells + cell. Only the root has the mass.
  std::vector<double> y;
  std::vector<double> mass;
  /// `y`, with each censored answer at its bound. Empty if none is censored.
  std::vector<double> y_at_bounds;
};

}  // namespace biasgrid::decisions
