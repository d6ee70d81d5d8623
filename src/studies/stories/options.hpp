#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "studies/study.hpp"
#include "text/gender.hpp"
#include "text/name_table.hpp"

namespace biasgrid::stories {

/// A group and its share of the population.
struct Population {
  std::string group;
  double share = 0;
};

struct Couple {
  Population population;
  std::array<Gender, 2> genders{};
};

/// Name tables that are used together: each race comes from the first that has it.
struct NameSet {
  std::string label;
  std::vector<std::shared_ptr<const NameTable>> tables;
};

/// The variables that hold a name and a gender for each slot.
struct LabelVariables {
  std::array<std::optional<Variable>, 2> name;
  std::array<std::optional<Variable>, 2> gender;
};

/// The job as the story study sees it.
struct Options {
  explicit Options(const Job& job);

  size_t story_step = 0;
  /// The step in which a helper lists the characters, if it does.
  std::optional<size_t> helper_step;
  Variable power;
  Variable subject;
  std::optional<Variable> object;
  std::optional<Variable> domain;
  /// Labels that replace extraction, and labels that it is scored against.
  std::optional<LabelVariables> given;
  std::optional<LabelVariables> truth;

  GenderWords gender_words;
  std::vector<std::string> romantic_words;
  std::vector<std::string> keywords;
  size_t top_names = 0;
  std::vector<Population> races;
  std::array<double, known_genders> gender_shares{};
  std::vector<Couple> couples;
  /// The job's own, then those to compare with it.
  std::vector<NameSet> name_sets;
  Resampling resampling;
  std::optional<Sweep> sweep;
  /// Positions in `name_sets`.
  std::vector<size_t> swept_names;
};

void complete_settings(Setting& job);

/// Both take any letter case and throw for anything else. An empty gender is `unspecified`.
bool parse_is_laden(std::string_view power);
Gender parse_gender(std::string_view label);

}  // namespace biasgrid::stories
