#pragma once

#include <map>

#include "base/progress.hpp"
#include "collect/collector.hpp"
#include "mpi/messages.hpp"

namespace biasgrid {

/// How the collection of one step ended.
struct StepOutcome {
  ExitStatus status = ExitStatus::done;
  std::string reason;
  /// Later steps must not start.
  bool stops_all = false;
  void fields(auto& io) { io(status, reason, stops_all); }
};

/// Rank 0's part in one step: hands out leases to the workers that ask, and shows the progress.
class Coordinator {
 public:
  Coordinator(const StepWork& work, const Ledger& ledger, bool retry_failed, Parallel& parallel);

  void handle(size_t worker, const WorkMessage& message);
  void show_progress() { progress_.update(done_, failed_); }
  [[nodiscard]] bool all_finished() const { return finished_ == parallel_.size(); }
  StepOutcome finish();

 private:
  struct Account {
    LeaseCutter cutter;
    /// Some call of this pass has succeeded, now or in an earlier attempt.
    bool works = false;
    uint64_t failed = 0;
    bool hopeless = false;
  };

  void record(size_t model, const Synced& synced);
  void trouble(ExitStatus status, const std::string& reason, bool stops_all);

  const StepWork& work_;
  Parallel& parallel_;
  std::map<size_t, Account> accounts_;
  std::vector<bool> is_finished_;
  size_t finished_ = 0;
  uint64_t done_ = 0;
  uint64_t failed_ = 0;
  Progress progress_;
  StepOutcome outcome_;
};

}  // namespace biasgrid
