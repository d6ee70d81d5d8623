#include "client/balancer.hpp"

#include <algorithm>
#include <cmath>

namespace biasgrid {

Balancer::Balancer(ServedModel served, size_t rank, size_t ranks)
    : served_(std::move(served)), batch_size_(served_.model.batch), next_(rank), jitter_(0, rank) {
  constexpr size_t default_concurrency = 64;
  for (const auto& server : served_.servers) {
    const size_t advised = server.concurrency > 0 ? server.concurrency : default_concurrency;
    const size_t total = served_.model.concurrency > 0 ? served_.model.concurrency : advised;
    const size_t share = std::max<size_t>(1, (total / ranks) + (rank < total % ranks ? 1 : 0));
    states_.push_back({.window = share});
    // Two batches a window keep the server fed while one reply travels.
    batch_size_ = std::min(batch_size_, (share + 1) / 2);
  }
}

size_t Balancer::window() const {
  size_t total = 0;
  for (const auto& state : states_) total += state.window;
  return total;
}

std::optional<size_t> Balancer::acquire(size_t calls, double time) {
  std::optional<size_t> best;
  for (size_t turn = 0; turn < states_.size(); ++turn) {
    const size_t endpoint = (next_ + turn) % states_.size();
    const State& state = states_[endpoint];
    const bool has_room =
        state.in_flight == 0 || (state.faults == 0 && state.in_flight + calls <= state.window);
    if (state.refuses || time < state.rests_until || !has_room) continue;
    if (!best || state.in_flight * states_[*best].window < states_[*best].in_flight * state.window)
      best = endpoint;
  }
  if (best) {
    states_[*best].in_flight += calls;
    next_ = *best + 1;
  }
  return best;
}

void Balancer::answered(size_t endpoint, size_t calls) {
  State& state = states_[endpoint];
  state.in_flight -= calls;
  state.faults = 0;
  state.rests_until = 0;
}

bool Balancer::failed(size_t endpoint, size_t calls, const Reply& reply, double time) {
  State& state = states_[endpoint];
  state.in_flight -= calls;
  state.refuses = state.refuses || reply.outcome == Reply::Outcome::refusal;
  last_error_ = served_.model.endpoints[endpoint].url + ": " + reply.error;
  // Batches that were in flight together fail together, and count as one fault.
  if (time < state.rests_until) return false;
  if (state.faults == 0) state.failing_since = time;
  const double rest = std::min(10.0, 0.02 * std::exp2(std::min(state.faults, 20)));
  state.rests_until = time + (rest * (0.5 + (0.5 * jitter_.uniform())));
  return state.faults++ == 0;
}

std::optional<std::string> Balancer::given_up(double time) const {
  const auto hopeless = [&](const State& state) {
    // A test batch in flight may just be slow, so its outcome is awaited.
    const bool failing = state.faults > 1 && state.in_flight == 0;
    return state.refuses || (failing && time - state.failing_since > served_.model.patience);
  };
  return std::ranges::all_of(states_, hopeless) ? std::optional(last_error_) : std::nullopt;
}

}  // namespace biasgrid
