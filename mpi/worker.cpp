#include "mpi/worker.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/stop.hpp"

namespace biasgrid {

using Kind = WorkMessage::Kind;

Worker::Worker(const StepWork& work, Transport& transport, Parallel& parallel)
    : work_(work), parallel_(parallel), collector_(work, transport, parallel.rank(), parallel.size()) {
  for (const size_t model : work.models) supplies_[model] = Supply::open;
}

void Worker::handle(const WorkMessage& message) {
  if (message.kind == Kind::close) closed_ = true;
  if (message.kind == Kind::stop) stop();
  if (message.kind != Kind::lease || finished_) return;
  supplies_[message.lease.model] = message.lease.last ? Supply::ended : Supply::open;
  guarded([&] { collector_.accept(message.lease); });
}

void Worker::advance(double seconds) {
  if (!finished_) {
    guarded([&] { collect(seconds); });
  } else if (parallel_.size() > 1) {
    sleep_for(seconds);
  }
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
  if (const auto reason = deadline_ ? std::nullopt : stop_requested()) {
    tell({.kind = Kind::trouble, .status = ExitStatus::work_left, .reason = *reason, .stops_all = true});
    stop();
  }
  ask_for_leases();
  const bool awaits_lease =
      !deadline_ && std::ranges::any_of(supplies_, [](const auto& s) { return s.second == Supply::asked; });
  const double lease_wait = parallel_.is_root() ? 0 : 0.0005;
  collector_.advance(awaits_lease ? lease_wait : seconds);
  save(false);
  const auto is_over = [&](const auto& supply) {
    return supply.second == Supply::ended || collector_.abandoned(supply.first);
  };
  const bool all_over = deadline_ || std::ranges::all_of(supplies_, is_over);
  if (!(all_over && collector_.idle()) && !(deadline_ && now() > *deadline_)) return;
  save(true);
  for (const size_t model : work_.models) {
    const auto& reason = collector_.abandoned(model);
    if (!reason) continue;
    tell({.kind = Kind::trouble,
          .status = ExitStatus::work_left,
          .reason = fmt::format("no server of {} answers ({})", work_.job.answerer({work_.step, model}).name,
                                *reason)});
  }
  finish();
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
