#pragma once

#include "studies/study.hpp"

namespace biasgrid {

// What the persona and opinion studies share: groups of race and gender, and forms of prompt.

/// One spelling for the usual labels: "a White" is white, M and man are male, W and F are female, and so on.
std::string usual_label(std::string_view label);

struct PersonaDesign {
  explicit PersonaDesign(const Job& job);

  Variable race;
  Variable gender;
  /// Those of task, role, priming and phrasing that the job has.
  std::vector<ShownVariable> forms;
  /// Reference levels by column: the job's baseline, or else the paper's where the job has that level.
  std::map<std::string, std::string> references;

  [[nodiscard]] Names form_columns() const;
  /// Gives the references to later entries and to the report, and warns of a baseline that is not the usual
  /// one.
  void tell(Plan& plan) const;
};

}  // namespace biasgrid
