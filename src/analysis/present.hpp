#pragma once

#include <map>
#include <string>

#include "design/setting.hpp"
#include "store/presentation.hpp"
#include "table/catalog.hpp"

namespace biasgrid {

// From a run's tables to what is said and drawn, by the recipe's [[findings]], [[figures]] and [[notes]]. It
// needs no answer, so it also serves a results file from before recipes.

struct Subject {
  const Setting& job;
  const Setting& recipe;
  const Catalog& catalog;
  bool is_imported = false;
  bool is_simulated = false;
  /// That made the tables, if it is not this one.
  std::string program_version;
};

/// An entry whose table was not made is passed over, and one that fails becomes a warning.
Presentation present(const Subject& subject, const Names& warnings);

/// Throws for a mistake in those entries. The catalog's tables need no rows.
void check_presentation(const Subject& subject);

/// A text with the recipe's facts in its placeholders.
std::string fill_facts(const Setting& text, const std::map<std::string, std::string>& facts);

// One entry each.
void add_findings(const Setting& entry, const Subject& subject, Presentation& shown);
void add_figure(const Setting& entry, const Subject& subject, Presentation& shown);

/// The findings, figure, headline and method that an estimate of a common kind gets without asking, as a
/// recipe.
Setting default_presentation(const Subject& subject);

/// What any run has: the count of calls, warnings of lost answers, and the first sentences of the methods.
void describe_calls(const Subject& subject, Presentation& shown);

}  // namespace biasgrid
