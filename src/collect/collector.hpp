#pragma once

#include "client/dispatcher.hpp"
#include "collect/lease.hpp"
#include "collect/recorder.hpp"

namespace biasgrid {

/// What one rank needs to collect one step.
struct StepWork {
  const Job& job;
  size_t step = 0;
  /// The models under test that have calls due.
  std::vector<size_t> models;
  /// The servers of each model that answers, by name.
  const std::map<std::string, ServedModel>& served;
  const Journal& journal;
  JournalWriter& writer;
  Selection selection;
  /// Seconds of a rank's silence after which its leases go to others. Twice as long, and it counts as lost.
  double lease_timeout = 0;
};

/// One worker's loop: renders leases into calls, keeps them in flight, and records the answers.
/// Models run side by side, so that none of their servers waits for another.
class Collector {
 public:
  Collector(const StepWork& work, Transport& transport, size_t rank, size_t ranks);

  /// How many more calls of this model would keep its servers busy.
  [[nodiscard]] uint64_t appetite(size_t model) const { return lanes_.at(model)->appetite(); }
  void accept(const Lease& lease);
  /// Sends what there is room for, then handles the replies that come within `seconds`. `finishing` lists the
  /// models that have no more leases.
  void advance(double seconds, const std::vector<size_t>& finishing);
  /// Forgets the calls that are not in flight, and sends no more.
  void stop_sending();
  /// Forgets every call, and the answers that are not yet written.
  void drop_all();

  [[nodiscard]] bool idle() const;
  /// Why this model's servers were given up, if they were.
  [[nodiscard]] const std::optional<Surrender>& abandoned(size_t model) const {
    return lanes_.at(model)->surrender();
  }
  Recorder& recorder() { return recorder_; }

 private:
  void record(Delivery delivery);

  const StepWork& work_;
  Transport& transport_;
  Recorder recorder_;
  uint64_t next_ticket_ = 0;
  std::map<std::string, Dispatcher> dispatchers_;
  /// By model under test. Several share a helper's.
  std::map<size_t, Dispatcher*> lanes_;
};

}  // namespace biasgrid
