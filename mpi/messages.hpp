#pragma once

#include "base/parallel.hpp"
#include "collect/lease.hpp"
#include "collect/recorder.hpp"

// What workers and the coordinator say to each other. A worker asks for leases and reports until it has
// finished; it then reads on until `close`, so that no message is left for the next step.
namespace biasgrid {

struct WorkMessage {
  enum class Kind : uint8_t {
    // From a worker.
    ask,
    synced,
    trouble,
    finished,
    // From the coordinator.
    lease,
    stop,
    close,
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

}  // namespace biasgrid
