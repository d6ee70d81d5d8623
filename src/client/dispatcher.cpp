#include "client/dispatcher.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"

namespace biasgrid {

Dispatcher::Dispatcher(ServedModel served, Transport& transport, uint64_t& next_ticket, size_t rank,
                       size_t ranks)
    : served_(std::move(served)),
      transport_(transport),
      next_ticket_(next_ticket),
      balancer_(served_, rank, ranks),
      pace_(served_.model, rank, ranks),
      load_times_(served_.servers.size()) {}

void Dispatcher::add(CallTag tag, Request request) {
  if (!draining_) queue_.emplace_back(tag, std::move(request));
}

uint64_t Dispatcher::appetite() const {
  if (draining_) return 0;
  if (pace_.is_limited()) return queue_.size() < 8 ? 8 : 0;
  // Half a window waits behind the calls in flight, and so does one batch when sets are larger than that.
  const uint64_t window = balancer_.window();
  const uint64_t lease = std::max<uint64_t>(balancer_.batch_size(0), window / 4);
  const uint64_t held = queue_.size() + calls_in_loads_;
  const uint64_t target = window + std::max(window / 2, lease);
  if (held + lease <= target) return (target - held) / lease * lease;
  return queue_.empty() ? lease : 0;
}

Delivery Dispatcher::take_batch(Queue& queue, size_t calls) {
  size_t size = 0;
  for (size_t end = 1; end <= queue.size() && (size == 0 || end <= calls); ++end) {
    if (end == queue.size() || queue[end].first.starts_set) size = end;
  }
  Delivery batch;
  batch.tags.reserve(size);
  batch.requests.reserve(size);
  for (; size > 0; --size, queue.pop_front()) {
    batch.tags.push_back(queue.front().first);
    batch.requests.push_back(std::move(queue.front().second));
  }
  return batch;
}

uint64_t Dispatcher::open(Delivery delivery, size_t endpoint, double time) {
  const size_t size = delivery.tags.size();
  delivery.answers.assign(size, {});
  delivery.origin = &served_.servers[endpoint].origin;
  calls_in_loads_ += size;
  loads_.emplace(next_load_, Load{std::move(delivery), endpoint, time, {{0, size}}});
  waiting_.push_back(next_load_);
  send_pieces(next_load_, time);
  return next_load_++;
}

void Dispatcher::send_pieces(uint64_t id, double time) {
  Load& load = loads_.at(id);
  const Address& address = served_.model.endpoints[load.endpoint];
  // A large set goes in one message, unless the server has shown that it has a limit.
  const bool whole = address.takes_batches() && !balancer_.window(load.endpoint).was_cut();
  const size_t most = pace_.is_limited() ? 1 : whole ? SIZE_MAX : balancer_.batch_size(load.endpoint);
  while (!load.unsent.empty() && time >= load.not_before && pace_.allows(time)) {
    Range& rest = load.unsent.front();
    const auto piece =
        std::span(load.delivery.requests).subspan(rest.begin, std::min(most, rest.end - rest.begin));
    if (!balancer_.has_room(load.endpoint, std::min(piece.size(), balancer_.batch_size(load.endpoint)),
                            time) ||
        !pace_.charge(piece[0], time))
      return;
    transport_.send(next_ticket_, {address, served_.model, served_.servers[load.endpoint]}, piece);
    balancer_.sent(load.endpoint, piece.size());
    load.tickets.push_back(next_ticket_);
    flights_[next_ticket_++] = {id, {rest.begin, rest.begin + piece.size()}, time};
    rest.begin += piece.size();
    if (rest.begin == rest.end) load.unsent.pop_front();
  }
  if (load.unsent.empty()) std::erase(waiting_, id);
}

void Dispatcher::send(double time, bool finishing) {
  if (!draining_ && (!queue_.empty() || !waiting_.empty() || !parked_.empty()))
    surrender_ = balancer_.given_up(time);
  if (surrender_) drain();
  for (const uint64_t id : std::vector(waiting_)) {
    if (surrender_) {
      close(id);
    } else {
      send_pieces(id, time);
    }
  }
  while ((!queue_.empty() || (finishing && !parked_.empty())) && pace_.allows(time)) {
    const auto endpoint = balancer_.choose(time);
    if (!endpoint) return;
    open(queue_.empty() ? take_batch(parked_, 1)
                        : take_batch(queue_, pace_.is_limited() ? 1 : balancer_.batch_size(*endpoint)),
         *endpoint, time);
  }
  if (finishing && !draining_ && queue_.empty() && served_.servers.size() > 1) hedge(time);
}

void Dispatcher::hedge(double time) {
  for (auto& [id, load] : loads_) {
    for (size_t endpoint = 0; endpoint < load_times_.size() && !load.twin; ++endpoint) {
      const double usual = load_times_[endpoint];
      const double expected = std::max(time - load.started, load.started + load_times_[load.endpoint] - time);
      if (endpoint == load.endpoint || usual == 0 || expected < std::max(0.1, 1.5 * usual) ||
          !balancer_.has_room(endpoint, load.delivery.tags.size(), time))
        continue;
      load.twin = open({load.delivery.tags, load.delivery.requests}, endpoint, time);
      loads_.at(*load.twin).twin = id;
    }
  }
}

Dispatcher::Load Dispatcher::close(uint64_t id) {
  Load load = std::move(loads_.extract(id).mapped());
  for (const uint64_t ticket : load.tickets) {
    const Range range = flights_.extract(ticket).mapped().range;
    balancer_.cancelled(load.endpoint, range.end - range.begin);
    transport_.cancel(ticket);
  }
  std::erase(waiting_, id);
  calls_in_loads_ -= load.delivery.tags.size();
  if (load.twin) loads_.at(*load.twin).twin.reset();
  return load;
}

void Dispatcher::requeue(uint64_t id, uint8_t faults) {
  Load load = close(id);
  for (size_t i = 0; i < load.delivery.tags.size() && !load.twin && !draining_; ++i) {
    CallTag tag = load.delivery.tags[i];
    tag.faults = std::min<uint8_t>(2, tag.faults + faults);
    (tag.faults == 2 ? parked_ : queue_).emplace_back(tag, std::move(load.delivery.requests[i]));
  }
}

void Dispatcher::check_identity(Reply& reply, size_t endpoint) {
  const Origin& origin = served_.servers[endpoint].origin;
  if (origin.snapshot.empty() && !reply.snapshot.empty()) {
    for (auto& server : served_.servers) server.origin.snapshot = reply.snapshot;
  }
  if (reply.revision.value_or(origin.revision) == origin.revision &&
      (reply.snapshot.empty() || reply.snapshot == origin.snapshot))
    return;
  const Origin found{
      .model = origin.model, .revision = reply.revision.value_or(""), .snapshot = reply.snapshot};
  reply.outcome = Reply::Outcome::refusal;
  reply.error =
      fmt::format("it serves a different model: {} in place of {}", found.describe(), origin.describe());
}

void Dispatcher::handle_fault(const Reply& reply, const Flight& flight, double time) {
  constexpr double warning_interval = 10;
  Load& load = loads_.at(flight.load);
  const size_t endpoint = load.endpoint;
  const bool is_news =
      balancer_.failed(endpoint, flight.range.end - flight.range.begin, reply, flight.sent_at, time);
  if (is_news && (time - last_warning_ > warning_interval || balancer_.is_down(endpoint))) {
    note("warning: {}: {}", served_.servers[endpoint].origin.endpoint, reply.error);
    last_warning_ = time;
  }
  const bool may_be_the_call = reply.outcome == Reply::Outcome::passing_fault && !balancer_.is_down(endpoint);
  if (load.answered == 0 && load.tickets.empty()) {
    requeue(flight.load, may_be_the_call ? 1 : 0);
  } else if (reply.outcome == Reply::Outcome::passing_fault && load.faults >= 3 && load.tickets.empty() &&
             load.unsent.empty()) {
    requeue(flight.load, 2);
  } else {
    if (load.unsent.empty()) waiting_.push_back(flight.load);
    load.unsent.push_back(flight.range);
    load.not_before = time + std::min(10.0, 0.005 * std::exp2(std::min(load.faults++, 20)));
  }
  bool has_other = false;
  for (size_t other = 0; other < served_.servers.size(); ++other)
    has_other = has_other || !balancer_.is_down(other);
  if (!balancer_.is_down(endpoint) || !has_other) return;
  for (const uint64_t id : std::vector(waiting_)) {
    if (loads_.at(id).endpoint == endpoint) requeue(id, 0);
  }
}

std::optional<Delivery> Dispatcher::handle(Reply& reply, double time) {
  const auto found = flights_.extract(reply.ticket);
  if (!found) return std::nullopt;
  const Flight& flight = found.mapped();
  Load& load = loads_.at(flight.load);
  std::erase(load.tickets, reply.ticket);
  for (size_t i = 0; i < reply.extra_requests; ++i)
    pace_.charge(load.delivery.requests[flight.range.begin], time);
  if (reply.outcome == Reply::Outcome::answered) check_identity(reply, load.endpoint);
  if (reply.outcome != Reply::Outcome::answered) {
    handle_fault(reply, flight, time);
    return std::nullopt;
  }
  balancer_.answered(load.endpoint, reply.answers.size(), flight.sent_at, time);
  std::ranges::move(reply.answers, &load.delivery.answers[flight.range.begin]);
  load.faults = 0;
  load.answered += reply.answers.size();
  if (load.answered < load.delivery.tags.size()) return std::nullopt;
  double& usual = load_times_[load.endpoint];
  usual += (time - load.started - usual) * (usual == 0 ? 1 : 0.2);
  if (load.twin) close(*load.twin);
  return close(flight.load).delivery;
}

void Dispatcher::drain() {
  draining_ = true;
  parked_.clear();
  queue_.clear();
}

void Dispatcher::clear() {
  parked_.clear();
  queue_.clear();
  while (!loads_.empty()) close(loads_.begin()->first);
}

}  // namespace biasgrid
