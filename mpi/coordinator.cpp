#include "mpi/coordinator.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

using Kind = WorkMessage::Kind;

/// Sets come in random order, so this many failures and no success mean that the model answers nothing.
uint64_t failures_to_stop(const Grid& grid) {
  return std::max<uint64_t>(100, 20 * grid.cells() / grid.sets());
}

}  // namespace

Coordinator::Coordinator(const StepWork& work, const Ledger& ledger, bool retry_failed, Parallel& parallel)
    : work_(work), parallel_(parallel), is_finished_(parallel.size()), progress_("", 0, 0) {
  uint64_t planned = 0;
  for (const size_t model : work.models) {
    const Pass pass{work.step, model};
    const Ledger::Counts counts = ledger.counts(pass);
    const Account& account = accounts_
                                 .emplace(model, Account{LeaseCutter(work.job, ledger, pass, retry_failed),
                                                         counts.stored > counts.failed})
                                 .first->second;
    planned += work.job.calls(pass);
    done_ += work.job.calls(pass) - account.cutter.remaining();
  }
  progress_ = Progress(work.job.steps[work.step].name, done_, planned);
}

void Coordinator::handle(size_t worker, const WorkMessage& message) {
  if (message.kind == Kind::ask && !outcome_.stops_all) {
    // Leases shrink towards the end, so that no rank is left with more than its share.
    Account& account = accounts_.at(message.model);
    const uint64_t share = (account.cutter.remaining() / parallel_.size()) + 1;
    Lease lease = account.hopeless ? Lease{.model = message.model, .last = true}
                                   : account.cutter.next(std::min(message.calls, share));
    parallel_.send(worker, pack(WorkMessage{.kind = Kind::lease, .lease = std::move(lease)}));
  } else if (message.kind == Kind::synced) {
    for (const size_t model : work_.models) record(model, message.synced[model]);
  } else if (message.kind == Kind::trouble) {
    trouble(message.status, message.reason, message.stops_all);
  } else if (message.kind == Kind::finished) {
    is_finished_[worker] = true;
    ++finished_;
    parallel_.send(worker, pack(WorkMessage{.kind = Kind::close}));
  }
}

void Coordinator::record(size_t model, const Synced& synced) {
  Account& account = accounts_.at(model);
  done_ += synced.stored;
  failed_ += synced.failed;
  account.failed += synced.failed;
  account.works = account.works || synced.stored > synced.failed;
  if (account.works || synced.failed == 0 || account.failed < failures_to_stop(work_.job.grid())) return;
  account.hopeless = true;
  trouble(ExitStatus::failure,
          fmt::format("every call of the step '{}' for {} failed: {}", work_.job.steps[work_.step].name,
                      work_.job.models[model].name, excerpt(synced.error, 300)),
          false);
}

void Coordinator::trouble(ExitStatus status, const std::string& reason, bool stops_all) {
  if (outcome_.stops_all || (outcome_.status != ExitStatus::done && !stops_all)) return;
  outcome_ = {status, reason, stops_all};
  for (size_t worker = 0; stops_all && worker < parallel_.size(); ++worker) {
    if (!is_finished_[worker]) parallel_.send(worker, pack(WorkMessage{.kind = Kind::stop}));
  }
}

StepOutcome Coordinator::finish() {
  show_progress();
  progress_.finish();
  return outcome_;
}

}  // namespace biasgrid
