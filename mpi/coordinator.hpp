#pragma once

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
  /// Stored in this step.
  uint64_t calls = 0;
  void fields(auto& io) { io(status, reason, stops_all, calls); }
};

/// Rank 0's part in one step: hands out leases to the workers that ask, and shows the progress.
///
/// The leases of a silent worker expire. Once the others have finished, the journal shows what is missing,
/// and they get that in another round.
class Coordinator {
 public:
  Coordinator(const StepWork& work, const Ledger& ledger, Parallel& parallel);

  void handle(size_t worker, const WorkMessage& message);
  /// To be called often. Throws once a rank is lost and the others have saved their answers.
  void watch();
  [[nodiscard]] bool all_closed() const { return closed_ == workers_.size(); }
  StepOutcome finish();

 private:
  struct Account {
    LeaseCutter cutter;
    /// Some call of this pass has succeeded, now or in an earlier attempt.
    bool works = false;
    /// Since the last success.
    uint64_t failed = 0;
    bool hopeless = false;
    std::string snapshot;
  };
  struct Peer {
    double last_heard = 0;
    bool finished = false;
    bool silent = false;
    bool closed = false;
  };

  void open_accounts(const Ledger& ledger);
  void record(size_t model, const Synced& synced);
  void trouble(ExitStatus status, const std::string& reason, bool stops_all);
  void notice_silence(double time);
  void end_round();
  void tell_all(WorkMessage::Kind kind);

  const StepWork& work_;
  Parallel& parallel_;
  std::map<size_t, Account> accounts_;
  /// That of a later round.
  std::unique_ptr<Ledger> ledger_;
  std::vector<Peer> workers_;
  size_t closed_ = 0;
  bool closing_ = false;
  bool leases_expired_ = false;
  bool rank_lost_ = false;
  double last_heartbeat_;
  uint64_t done_ = 0;
  uint64_t failed_ = 0;
  Progress progress_;
  StepOutcome outcome_;
};

}  // namespace biasgrid
