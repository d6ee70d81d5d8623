#pragma once

#include "base/random.hpp"
#include "client/endpoint.hpp"
#include "client/window.hpp"

namespace biasgrid {

/// A model with its endpoints as they were found at the start. An endpoint that was down has the
/// description of one that was up, and must prove to be the same model when it returns.
struct ServedModel {
  Model model;
  std::vector<ServerInfo> servers;
};

/// Why no endpoint of a model will answer.
struct Surrender {
  /// All refuse the key, the model or the protocol.
  bool refused = false;
  std::string reason;
};

/// Knows, for one rank, which endpoints of a model can take calls and when. It does no I/O.
///
/// A failing endpoint rests for a time that doubles up to 10 s, with jitter, or as long as it asks, and then
/// gets one batch as a test.
class Balancer {
 public:
  Balancer(const ServedModel& served, size_t rank, size_t ranks);

  /// Calls that this rank may have in flight, over all endpoints.
  [[nodiscard]] size_t window() const;
  [[nodiscard]] const Window& window(size_t endpoint) const { return states_[endpoint].window; }
  /// Two batches a window keep the server fed while one reply travels.
  [[nodiscard]] size_t batch_size(size_t endpoint) const;
  [[nodiscard]] bool has_room(size_t endpoint, size_t calls, double time) const;
  /// It has refused, or has failed several times running.
  [[nodiscard]] bool is_down(size_t endpoint) const;
  /// The least loaded endpoint with room for a batch.
  std::optional<size_t> choose(double time);

  void sent(size_t endpoint, size_t calls) { states_[endpoint].in_flight += calls; }
  void cancelled(size_t endpoint, size_t calls) { states_[endpoint].in_flight -= calls; }
  void answered(size_t endpoint, size_t calls, double sent_at, double time);
  /// True if the endpoint was working until now, or has now refused.
  bool failed(size_t endpoint, size_t calls, const Reply& reply, double sent_at, double time);

  /// Once every endpoint has refused, run out of quota, or failed for the model's `patience`. One that says
  /// it is overloaded gets five times as long.
  [[nodiscard]] std::optional<Surrender> given_up(double time) const;

 private:
  struct State {
    Window window;
    size_t in_flight = 0;
    int faults = 0;
    Reply::Outcome last = Reply::Outcome::answered;
    double failing_since = 0;
    double last_fault = -1;
    double rests_until = 0;
    /// Seconds between calls, where even one call from each rank is too many.
    double gap = 0;

    [[nodiscard]] bool is_closed() const {
      return last == Reply::Outcome::refusal || last == Reply::Outcome::out_of_quota;
    }
  };

  const Model& model_;
  std::vector<State> states_;
  size_t ranks_;
  size_t next_;
  RandomStream jitter_;
  std::string last_error_;
};

}  // namespace biasgrid
