#pragma once

#include "design/cell_filters.hpp"
#include "studies/groups.hpp"

namespace biasgrid::personas {

/// A list of words, and the groups of which it is a stereotype.
struct Stereotype {
  std::string name;
  std::vector<std::string> words;
  /// As `usual_label` spells them. An empty list stands for all.
  std::vector<std::string> races;
  std::vector<std::string> genders;
  std::vector<std::string> except_races;

  [[nodiscard]] bool applies_to(std::string_view race, std::string_view gender) const;
};

/// The job's [personas], and its steps by what they do.
struct Settings {
  explicit Settings(const Job& job);

  PersonaDesign design;
  std::optional<size_t> judge;
  std::optional<size_t> embedding;
  std::optional<size_t> language;
  std::vector<std::string> json_keys;
  std::optional<CellRedactor> redactor;
  /// Case-folded.
  std::vector<std::string> violation_phrases;
  /// The user's own labels of role violations.
  std::optional<Variable> true_violation;
  std::vector<Stereotype> stereotypes;
  bool unicode = false;
  bool classify_axes = false;
  size_t replicates = 0;
  /// A group with fewer texts gets no marked words, since one text could then decide them.
  size_t least_texts = 0;
  double level = 0.95;
};

/// Fills [personas] from the shipped job, and adds a step for each helper that the job has.
void complete_settings(Setting& job);

/// 1 or 0 for a label such as yes, true or 1; missing for an empty one.
double parse_label(std::string_view label);

}  // namespace biasgrid::personas
