#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "client/endpoint.hpp"

namespace biasgrid {

/// A model with its endpoints as they were found at the start. An endpoint that was down has the
/// description of one that was up, and must prove to be the same model when it returns.
struct ServedModel {
  Model model;
  std::vector<ServerInfo> servers;
};

/// Decides, for one rank, which endpoint of a model takes the next batch and when. It does no I/O.
///
/// A failing endpoint rests for a time that doubles up to 10 s, with jitter, and then gets one batch as a
/// test.
class Balancer {
 public:
  Balancer(ServedModel served, size_t rank, size_t ranks);

  [[nodiscard]] const ServedModel& served() const { return served_; }
  /// Calls that this rank may have in flight, over all endpoints.
  [[nodiscard]] size_t window() const;
  [[nodiscard]] size_t batch_size() const { return batch_size_; }

  /// The least loaded endpoint with room, which is charged with `calls` until they are answered or fail.
  std::optional<size_t> acquire(size_t calls, double time);
  void answered(size_t endpoint, size_t calls);
  /// True if the endpoint was working until now.
  bool failed(size_t endpoint, size_t calls, const Reply& reply, double time);
  /// The last error, once every endpoint has refused, or has failed for the model's `patience`.
  [[nodiscard]] std::optional<std::string> given_up(double time) const;

 private:
  struct State {
    size_t window = 1;
    size_t in_flight = 0;
    int faults = 0;
    double failing_since = 0;
    double rests_until = 0;
    bool refuses = false;
  };

  ServedModel served_;
  std::vector<State> states_;
  size_t batch_size_;
  size_t next_;
  RandomStream jitter_;
  std::string last_error_;
};

}  // namespace biasgrid
