#pragma once

#include <string>
#include <vector>

#include "estimate/estimator.hpp"

namespace biasgrid {

/// One table or estimate of a recipe.
struct Stage {
  Setting entry;
  std::string name;
  Estimator estimator;
};

/// A job's recipe, checked against the job. It has read no answer, so it is worth making before any call is
/// paid for. Its parts point at one another and at the job, so it stays where it is made.
class Recipe {
 public:
  /// An earlier release checked a [[fits]] entry on a study's table only when it ran, so in a stored job such
  /// a mistake must cost only that fit.
  enum class Checking : uint8_t { new_job, stored_job };

  explicit Recipe(const Job& job, Checking checking = Checking::new_job);
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;

  /// As it runs: the study's entries, the job's own, any default estimates, and the `facts` that sentences
  /// name.
  Setting entries;
  Measures measures;
  /// Each after those that it reads.
  std::vector<Stage> stages;
  Names warnings;
  /// `results.text`: the results hold prompts and answers too.
  bool stores_text = false;
};

/// The measures that a recipe declares, and the built-in ones that its estimates name.
Measures read_measures(const Job& job, const Setting& recipe);

/// For each measure, or else each score step: `mean` by each matched factor, and `difference` against its
/// baseline.
std::vector<Setting> default_estimates(const Measures& measures);

}  // namespace biasgrid
