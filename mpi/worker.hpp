#pragma once

#include "collect/collector.hpp"
#include "mpi/messages.hpp"

namespace biasgrid {

/// Every rank's part in one step: feeds its `Collector` with leases and reports what reached the disk.
class Worker {
 public:
  Worker(const StepWork& work, Transport& transport, Parallel& parallel);

  void handle(const WorkMessage& message);
  /// Works, or sleeps for at most `seconds`. Errors go to the coordinator, unless that is what is lost.
  void advance(double seconds);
  [[nodiscard]] bool closed() const { return closed_; }

 private:
  /// `stale`: the lease that is on its way was asked for before a lapse.
  enum class Supply { open, asked, stale, ended };

  void collect(double seconds);
  void ask_for_leases();
  void keep_in_touch();
  void report_abandoned();
  void save(bool everything);
  void stop();
  void guarded(const std::function<void()>& work);
  void finish();
  void tell(const WorkMessage& message) { parallel_.send(0, pack(message)); }

  const StepWork& work_;
  Parallel& parallel_;
  Collector collector_;
  std::map<size_t, Supply> supplies_;
  /// Once stopped, when to give up the calls in flight.
  std::optional<double> deadline_;
  double last_heartbeat_;
  double last_heard_;
  bool finished_ = false;
  bool closed_ = false;
};

}  // namespace biasgrid
