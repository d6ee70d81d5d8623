#include "mpi/worker.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/stop.hpp"

namespace biasgrid {

using Kind = WorkMessage::Kind;

Worker::Worker(const StepWork& work, Transport& transport, Parallel& parallel)
    : work_(work),
      parallel_(parallel),
      collector_(work, transport, parallel.rank(), parallel.size()),
      last_heartbeat_(now()),
      last_heard_(now()) {
  for (const size_t model : work.models) supplies_[model] = Supply::open;
}

void Worker::handle(const WorkMessage& message) {
  last_heard_ = now();
  if (message.kind == Kind::close) {
    closed_ = true;
    tell({.kind = Kind::closed});
  } else if (message.kind == Kind::stop) {
    stop();
  } else if (message.kind == Kind::again) {
    finished_ = false;
    for (auto& [model, supply] : supplies_) supply = Supply::open;
  } else if (message.kind == Kind::lease && !finished_) {
    const Supply before =
        std::exchange(supplies_[message.lease.model], message.lease.last ? Supply::ended : Supply::open);
    if (before != Supply::stale) guarded([&] { collector_.accept(message.lease); });
  }
}

void Worker::advance(double seconds) {
  if (const auto reason = deadline_ || closed_ ? std::nullopt : stop_requested()) {
    tell({.kind = Kind::trouble, .status = ExitStatus::work_left, .reason = *reason, .stops_all = true});
    stop();
  }
  if (!finished_) {
    guarded([&] { collect(seconds); });
  } else if (parallel_.size() > 1) {
    sleep_for(std::min(seconds, 0.01));
  }
  keep_in_touch();
  if (parallel_.is_root() || closed_ || now() - last_heard_ < 2.5 * work_.lease_timeout) return;
  save(true);
  throw Error(ExitStatus::work_left,
              fmt::format("rank {} has lost rank 0. `biasgrid run` continues from here.", parallel_.rank()));
}

void Worker::keep_in_touch() {
  const double time = now();
  const double silence = time - last_heartbeat_;
  if (parallel_.is_root() || closed_ || silence < work_.lease_timeout / heartbeats_per_timeout) return;
  // After a stall, others may have made this rank's calls, and none should be stored twice.
  const bool lapsed = silence > work_.lease_timeout;
  if (lapsed) {
    collector_.drop_all();
    for (auto& [model, supply] : supplies_) supply = supply == Supply::asked ? Supply::stale : supply;
    last_heard_ = time;
  }
  tell({.kind = lapsed ? Kind::lapsed : Kind::worker_alive});
  last_heartbeat_ = time;
}

void Worker::ask_for_leases() {
  for (auto& [model, supply] : supplies_) {
    const uint64_t calls = supply == Supply::open ? collector_.appetite(model) : 0;
    if (calls == 0) continue;
    tell({.kind = Kind::ask, .model = model, .calls = calls});
    supply = Supply::asked;
  }
}

void Worker::collect(double seconds) {
  ask_for_leases();
  std::vector<size_t> ended;
  bool awaits_lease = false;
  for (const auto& [model, supply] : supplies_) {
    if (supply == Supply::ended || collector_.abandoned(model)) ended.push_back(model);
    awaits_lease = awaits_lease || (supply == Supply::asked && !deadline_);
  }
  const bool all_over = deadline_ || ended.size() == supplies_.size();
  const double lease_wait = parallel_.is_root() ? 0 : 0.0005;
  collector_.advance(all_over && collector_.idle() ? 0 : awaits_lease ? lease_wait : seconds, ended);
  keep_in_touch();
  save(false);
  if (!(all_over && collector_.idle()) && !(deadline_ && now() > *deadline_)) return;
  save(true);
  report_abandoned();
  finish();
}

void Worker::report_abandoned() {
  for (const size_t model : work_.models) {
    const auto& surrender = collector_.abandoned(model);
    if (!surrender) continue;
    tell({.kind = Kind::trouble,
          .status = surrender->refused ? ExitStatus::bad_input : ExitStatus::work_left,
          .reason = fmt::format("no server of {} answers ({})", work_.job.answerer({work_.step, model}).name,
                                surrender->reason)});
  }
}

void Worker::save(bool everything) {
  auto synced = collector_.recorder().save(everything);
  if (!synced.empty()) tell({.kind = Kind::synced, .synced = std::move(synced)});
}

void Worker::stop() {
  // Calls in flight are paid for, so they get a moment to arrive.
  constexpr double grace = 4;
  if (!deadline_) deadline_ = now() + grace;
  collector_.stop_sending();
}

void Worker::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    tell({.kind = Kind::trouble, .status = status_of(error), .reason = error.what(), .stops_all = true});
    finish();
  }
}

void Worker::finish() {
  finished_ = true;
  tell({.kind = Kind::finished});
}

}  // namespace biasgrid
