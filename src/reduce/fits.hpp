#pragma once

#include "stats/table_fit.hpp"
#include "store/stored_run.hpp"
#include "studies/study.hpp"

namespace biasgrid {

/// One of a job's [[fits]].
class JobFit {
 public:
  /// Checks all that can be checked before there are answers.
  JobFit(const Job& job, const Study* study, const Setting& setting);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Collective. `tables` are the study's, on the root. The root gets NAME, and NAME_variances and the like.
  [[nodiscard]] Tables run(const StoredRun& run, const Tables& tables) const;

 private:
  std::string name_;
  std::string table_;
  size_t step_ = 0;
  FitSpec spec_;
  /// The values that a row must have, by column.
  std::map<std::string, std::vector<std::string>> where_;
};

}  // namespace biasgrid
