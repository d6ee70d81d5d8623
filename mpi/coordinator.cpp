#include "mpi/coordinator.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/log.hpp"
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

Coordinator::Coordinator(const StepWork& work, const Ledger& ledger, Parallel& parallel)
    : work_(work),
      parallel_(parallel),
      workers_(parallel.size(), {now()}),
      last_heartbeat_(now()),
      progress_("", 0, 0) {
  open_accounts(ledger);
}

void Coordinator::open_accounts(const Ledger& ledger) {
  accounts_.clear();
  uint64_t planned = 0;
  done_ = 0;
  for (const size_t model : work_.models) {
    const Pass pass{work_.step, model};
    const Ledger::Counts counts = ledger.counts(pass);
    const Account& account =
        accounts_
            .emplace(model, Account{LeaseCutter(work_.job, ledger, pass, work_.selection),
                                    counts.stored > counts.failed})
            .first->second;
    const uint64_t done = counts.stored - (work_.selection.retry_failed ? counts.failed : 0);
    done_ += done;
    planned += done + account.cutter.remaining();
  }
  progress_ = Progress(work_.job.steps[work_.step].name, done_, planned);
}

void Coordinator::handle(size_t worker, const WorkMessage& message) {
  Peer& peer = workers_[worker];
  peer.last_heard = now();
  if (std::exchange(peer.silent, false)) note("rank {} is back", worker);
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
  } else if (message.kind == Kind::lapsed) {
    leases_expired_ = true;
  } else if (message.kind == Kind::finished) {
    peer.finished = true;
  } else if (message.kind == Kind::closed) {
    peer.closed = true;
    ++closed_;
  }
}

void Coordinator::record(size_t model, const Synced& synced) {
  Account& account = accounts_.at(model);
  done_ += synced.stored;
  outcome_.calls += synced.stored;
  failed_ += synced.failed;
  account.failed = synced.stored > synced.failed ? 0 : account.failed + synced.failed;
  account.works = account.works || synced.stored > synced.failed;
  const std::string& name = work_.job.answerer({work_.step, model}).name;
  if (account.snapshot.empty()) account.snapshot = synced.snapshot;
  if (!synced.snapshot.empty() && synced.snapshot != account.snapshot) {
    trouble(ExitStatus::failure,
            fmt::format("the replicas of {} are different models, {} and {}. Set their answers aside with "
                        "--discard-step, or use a new --out",
                        name, excerpt(account.snapshot), excerpt(synced.snapshot)),
            true);
  }
  // Calls that are sent again may well all fail again.
  if (synced.failed == 0 || (account.works && work_.selection.retry_failed) ||
      account.failed < (account.works ? 3 : 1) * failures_to_stop(work_.job.grid()))
    return;
  account.hopeless = true;
  trouble(ExitStatus::failure,
          fmt::format("every call of the step '{}' for {} {}: {}. --retry-failed sends them again",
                      work_.job.steps[work_.step].name, work_.job.models[model].name,
                      account.works ? "now fails" : "failed", excerpt(synced.error, 300)),
          false);
}

void Coordinator::trouble(ExitStatus status, const std::string& reason, bool stops_all) {
  if (outcome_.stops_all || (outcome_.status != ExitStatus::done && !stops_all)) return;
  outcome_ = {status, reason, stops_all, outcome_.calls};
  if (stops_all && !closing_) tell_all(Kind::stop);
}

void Coordinator::tell_all(Kind kind) {
  for (size_t worker = 0; worker < workers_.size(); ++worker)
    parallel_.send(worker, pack(WorkMessage{.kind = kind}));
}

void Coordinator::notice_silence(double time) {
  // If this rank was stalled itself, the others' silence says nothing.
  const bool was_stalled = time - last_heartbeat_ > work_.lease_timeout / 2;
  last_heartbeat_ = time;
  if (!closing_) tell_all(Kind::coordinator_alive);
  for (size_t rank = 1; rank < workers_.size(); ++rank) {
    Peer& peer = workers_[rank];
    if (was_stalled || peer.closed) peer.last_heard = time;
    const double silence = time - peer.last_heard;
    if (silence > work_.lease_timeout && !std::exchange(peer.silent, true)) {
      note("warning: rank {} has been silent for {}, so its leases go to the others", rank,
           format_duration(silence));
      leases_expired_ = true;
    }
    if (silence <= 2 * work_.lease_timeout) continue;
    rank_lost_ = true;
    trouble(ExitStatus::work_left, fmt::format("rank {} is lost: its node or its link is down", rank), true);
  }
}

void Coordinator::end_round() {
  if (rank_lost_)
    throw Error(ExitStatus::work_left, outcome_.reason + ". `biasgrid run` continues from here.");
  if (closing_) return;
  if (std::exchange(leases_expired_, false) && outcome_.status == ExitStatus::done) {
    auto ledger = std::make_unique<Ledger>(work_.job, work_.journal);
    open_accounts(*ledger);
    ledger_ = std::move(ledger);
    for (size_t rank = 0; rank < workers_.size(); ++rank) {
      if (workers_[rank].silent) continue;
      workers_[rank].finished = false;
      parallel_.send(rank, pack(WorkMessage{.kind = Kind::again}));
    }
  } else if (std::ranges::none_of(workers_, &Peer::silent)) {
    closing_ = true;
    tell_all(Kind::close);
  }
}

void Coordinator::watch() {
  progress_.update(done_, failed_);
  if (const double time = now(); time - last_heartbeat_ > work_.lease_timeout / heartbeats_per_timeout)
    notice_silence(time);
  if (std::ranges::all_of(workers_, [](const Peer& peer) { return peer.finished || peer.silent; }))
    end_round();
}

StepOutcome Coordinator::finish() {
  progress_.update(done_, failed_);
  progress_.finish();
  return outcome_;
}

}  // namespace biasgrid
