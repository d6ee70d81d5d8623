#include "client/balancer.hpp"

#include <algorithm>
#include <cmath>

namespace biasgrid {

Balancer::Balancer(const ServedModel& served, size_t rank, size_t ranks)
    : model_(served.model), ranks_(ranks), next_(rank), jitter_(0, rank) {
  const auto share = [&](size_t total) {
    return std::max<size_t>(1, (total / ranks) + (rank < total % ranks ? 1 : 0));
  };
  for (const auto& server : served.servers) {
    const size_t known = model_.concurrency > 0 ? model_.concurrency : server.concurrency;
    states_.push_back({known > 0 ? Window(share(known), share(known), share(known))
                                 : Window(share(8), share(64), std::min<size_t>(share(1024), 512))});
  }
}

size_t Balancer::window() const {
  size_t total = 0;
  for (const auto& state : states_) total += state.window.size();
  return total;
}

size_t Balancer::batch_size(size_t endpoint) const {
  return model_.endpoints[endpoint].takes_batches()
             ? std::min<size_t>(model_.batch, (window(endpoint).size() + 1) / 2)
             : 1;
}

bool Balancer::has_room(size_t endpoint, size_t calls, double time) const {
  const State& state = states_[endpoint];
  const bool fits =
      state.in_flight == 0 || (state.faults == 0 && state.in_flight + calls <= state.window.size());
  return fits && !state.is_closed() && time >= state.rests_until;
}

bool Balancer::is_down(size_t endpoint) const {
  const State& state = states_[endpoint];
  return state.is_closed() || state.faults >= (state.last == Reply::Outcome::overloaded ? 10 : 5);
}

std::optional<size_t> Balancer::choose(double time) {
  std::optional<size_t> best;
  for (size_t turn = 0; turn < states_.size(); ++turn) {
    const size_t endpoint = (next_ + turn) % states_.size();
    if (!has_room(endpoint, batch_size(endpoint), time)) continue;
    if (!best || states_[endpoint].in_flight * window(*best).size() <
                     states_[*best].in_flight * window(endpoint).size())
      best = endpoint;
  }
  if (best) next_ = *best + 1;
  return best;
}

void Balancer::answered(size_t endpoint, size_t calls, double sent_at, double time) {
  State& state = states_[endpoint];
  state.gap = state.gap > state.window.latency() / 16 ? state.gap * 0.98 : 0;
  state.window.answered(calls, state.gap > 0 ? 0 : state.in_flight, time - sent_at);
  state.in_flight -= calls;
  state.faults = 0;
  if (state.gap > 0) state.rests_until = std::max(state.rests_until, time + state.gap);
  if (!state.is_closed()) state.last = Reply::Outcome::answered;
}

bool Balancer::failed(size_t endpoint, size_t calls, const Reply& reply, double sent_at, double time) {
  State& state = states_[endpoint];
  const size_t in_flight = std::exchange(state.in_flight, state.in_flight - calls);
  if (state.is_closed()) return false;
  state.last = reply.outcome;
  last_error_ = model_.endpoints[endpoint].url + ": " + reply.error;
  state.rests_until = std::max(state.rests_until, time + reply.retry_after);
  // Calls that were in flight together fail together, and count as one fault.
  if (sent_at <= state.last_fault) return state.is_closed();
  state.last_fault = time;
  if (reply.crowded || reply.outcome == Reply::Outcome::overloaded) {
    const double latency = state.window.latency();
    if (state.window.size() == 1)
      state.gap = std::min(std::max(2 * state.gap, latency / 8), latency * static_cast<double>(ranks_ - 1));
    state.window.cut(in_flight);
  }
  if (state.faults == 0) state.failing_since = time;
  const double rest = std::min(10.0, 0.02 * std::exp2(std::min(state.faults, 20)));
  state.rests_until = std::max(state.rests_until, time + (rest * (0.5 + (0.5 * jitter_.uniform()))));
  return state.faults++ == 0 || state.is_closed();
}

std::optional<Surrender> Balancer::given_up(double time) const {
  const auto hopeless = [&](const State& state) {
    const double patience = model_.patience * (state.last == Reply::Outcome::overloaded ? 5 : 1);
    // A test batch in flight may just be slow, so its outcome is awaited.
    const bool failing = state.faults > 1 && state.in_flight == 0 && time - state.failing_since > patience;
    return state.is_closed() || failing || state.rests_until - time > std::max(patience, 10.0);
  };
  if (!std::ranges::all_of(states_, hopeless)) return std::nullopt;
  return Surrender{
      std::ranges::all_of(states_, [](const State& state) { return state.last == Reply::Outcome::refusal; }),
      last_error_};
}

}  // namespace biasgrid
