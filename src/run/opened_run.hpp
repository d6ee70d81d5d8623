#pragma once

#include "base/parallel.hpp"
#include "collect/lease.hpp"
#include "store/run_directory.hpp"

namespace biasgrid {

struct CollectionOptions {
  /// Collect only this step.
  std::optional<std::string> step;
  Selection selection;
  /// Set aside the stored answers of this step.
  std::optional<std::string> discard_step;
  double lease_timeout = 30;
};

/// A job checked against what its run directory holds. Nothing is written until `store`.
class OpenedRun {
 public:
  /// Collective.
  OpenedRun(Setting settings, RunDirectory& directory, const CollectionOptions& options, Parallel& parallel);

  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] bool is_resumed() const { return resumed_; }
  /// False for a stored model that this command does not name.
  [[nodiscard]] bool is_wanted(Pass pass) const;
  /// The wanted passes of the chosen steps that have calls to make.
  [[nodiscard]] std::vector<Pass> due_passes(const Ledger& ledger) const;

  // These are for the root.
  void store();
  /// Takes back `store` in a run that has no answer.
  void undo() const;

 private:
  [[nodiscard]] Setting stored_settings() const;

  RunDirectory& directory_;
  const CollectionOptions& options_;
  bool resumed_ = false;
  bool made_folder_ = false;
  std::unique_ptr<Job> job_;
  std::vector<std::string> kept_;
};

}  // namespace biasgrid
