#pragma once

#include "base/parallel.hpp"
#include "collect/lease.hpp"
#include "collect/recorder.hpp"

namespace biasgrid {

// What workers and the coordinator say to each other. A worker asks for leases and reports until it has
// finished. When all have, the coordinator says `again` if leases expired, and otherwise `close`. A worker's
// last word is `closed`, so that no message is left for the next step. Until then both sides say that they
// are `alive`.
struct WorkMessage {
  enum class Kind : uint8_t {
    // From a worker.
    ask,
    synced,
    trouble,
    /// It was stalled for so long that it has dropped its leases.
    lapsed,
    finished,
    closed,
    worker_alive,
    // From the coordinator.
    lease,
    stop,
    again,
    close,
    coordinator_alive,
  };
  Kind kind = Kind::ask;
  /// `ask`: this many calls of this model.
  size_t model = 0;
  uint64_t calls = 0;
  Lease lease;
  std::vector<Synced> synced;
  /// `trouble`: why work will be left, and whether the other models should stop too.
  ExitStatus status = ExitStatus::done;
  std::string reason;
  bool stops_all = false;

  [[nodiscard]] bool is_from_worker() const { return kind < Kind::lease; }
  void fields(auto& io) { io(kind, model, calls, lease, synced, status, reason, stops_all); }
};

inline constexpr double heartbeats_per_timeout = 6;

}  // namespace biasgrid
