#pragma once

#include <memory>
#include <string>

#include "reduce/fits.hpp"
#include "store/run_directory.hpp"
#include "studies/study.hpp"

namespace biasgrid {

inline constexpr std::string_view simulated_notice =
    "SIMULATED: these answers come from the simulator, not from a language model.";

/// A job from its settings, with what its study adds.
std::unique_ptr<Job> make_job(Setting settings);

/// Journal to results.h5, for any study. It never calls a model.
class Reduction {
 public:
  /// Checks the job's analyses and loads their tables, so it is worth making before any call is paid for.
  explicit Reduction(const Job& job);

  struct Outcome {
    /// On the root.
    std::string headline;
    /// The errors of fits that failed, which cost no other table.
    std::vector<std::string> problems;
  };
  /// Collective.
  Outcome run(const RunDirectory& directory, Parallel& parallel) const;

 private:
  const Job& job_;
  std::unique_ptr<Study> study_;
  std::vector<JobFit> fits_;
  bool with_text_ = false;
};

}  // namespace biasgrid
