#pragma once

#include <map>

#include "stats/power.hpp"
#include "store/stored_run.hpp"

namespace biasgrid {

/// What a pilot shows of the effects that the full run will estimate.
struct Pilot {
  /// What the values are, in words.
  std::string measure;
  /// In the planned design.
  double clusters = 0;
  double samples = 1;
  /// Samples of one prompt cannot differ, as in a score step.
  bool is_exact = false;
  /// By model and term.
  std::map<std::pair<size_t, std::string>, std::vector<Observation>> observations;
};

/// For any job: in each matched set, a measure's mean at each level minus its mean at the baseline; without
/// matched factors, the measure itself. With no name, the measure is the first logit, or whichever of `yes`,
/// `number` and `words` most answers have.
Pilot pilot_of_answers(const StoredRun& run, size_t step, const std::string& measure);

/// The mean number of samples that the job plans for a prompt.
double planned_samples(const Job& job);

}  // namespace biasgrid
