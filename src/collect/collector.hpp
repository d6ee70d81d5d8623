#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "client/balancer.hpp"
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
};

/// One worker's loop: renders leases into batches, keeps them in flight, and records the answers.
/// Models run side by side, so that none of their servers waits for another.
class Collector {
 public:
  Collector(const StepWork& work, Transport& transport, size_t rank, size_t ranks);

  /// How many more calls of this model would keep its servers busy.
  [[nodiscard]] uint64_t appetite(size_t model) const;
  void accept(const Lease& lease);
  /// Sends what there is room for, then handles the replies that come within `seconds`.
  void advance(double seconds);
  /// Forgets the batches that are not in flight, and sends no more.
  void stop_sending();

  [[nodiscard]] bool idle() const;
  /// Why this model's servers were given up, if they were.
  [[nodiscard]] const std::optional<std::string>& abandoned(size_t model) const {
    return lanes_.at(model).abandoned;
  }
  Recorder& recorder() { return recorder_; }

 private:
  /// Whole matched sets, which go to one endpoint and fail over together.
  struct Batch {
    size_t model = 0;
    size_t endpoint = 0;
    std::vector<uint64_t> cells;
    std::vector<Request> requests;
  };

  struct Lane {
    Balancer* balancer = nullptr;
    std::deque<Batch> queue;
    /// Queued or in flight.
    uint64_t calls = 0;
    std::optional<std::string> abandoned;
  };

  void add_call(uint64_t cell, std::span<Answer> quoted, Batch& batch);
  void send(Lane& lane);
  void handle(Reply reply);

  const StepWork& work_;
  Transport& transport_;
  Recorder recorder_;
  std::map<std::string, Balancer> balancers_;
  std::map<size_t, Lane> lanes_;
  std::map<uint64_t, Batch> in_flight_;
  uint64_t next_ticket_ = 0;
  bool stopping_ = false;
  double last_warning_ = 0;
  Cell cell_;
};

}  // namespace biasgrid
