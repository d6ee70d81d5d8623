#include "collect/collector.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "text/answers.hpp"

namespace biasgrid {

Collector::Collector(const StepWork& work, Transport& transport, size_t rank, size_t ranks)
    : work_(work), transport_(transport), recorder_(work.job, work.step, work.writer) {
  for (const size_t model : work.models) {
    const std::string& name = work.job.answerer({work.step, model}).name;
    lanes_[model].balancer = &balancers_.try_emplace(name, work.served.at(name), rank, ranks).first->second;
  }
}

uint64_t Collector::appetite(size_t model) const {
  const Lane& lane = lanes_.at(model);
  if (stopping_ || lane.abandoned) return 0;
  // Half a window waits behind the calls in flight, and so does one batch when sets are larger than that.
  const uint64_t window = lane.balancer->window();
  const uint64_t batch = lane.balancer->batch_size();
  const uint64_t target = window + std::max(window / 2, batch);
  if (lane.calls + batch <= target) return (target - lane.calls) / batch * batch;
  return lane.queue.empty() ? batch : 0;
}

void Collector::add_call(uint64_t cell, std::span<Answer> quoted, Batch& batch) {
  const Job& job = work_.job;
  Quotes quotes(quoted.empty() ? 0 : job.steps.size());
  auto answer = quoted.begin();
  for (const size_t step : job.steps[work_.step].uses.steps) {
    if (!is_usable(answer->status)) {
      const Answer failure{.status = Status::failed,
                           .error = "the step '" + job.steps[step].name + "' has no answer to quote"};
      recorder_.add(batch.model, {}, {{cell, failure}});
      return;
    }
    quotes[step] = std::move((answer++)->text);
  }
  job.grid().decode(cell, cell_);
  batch.cells.push_back(cell);
  batch.requests.push_back(job.request(work_.step, cell_, &quotes));
}

void Collector::accept(const Lease& lease) {
  Lane& lane = lanes_.at(lease.model);
  if (stopping_ || lane.abandoned) return;
  std::vector<Answer> quoted = work_.journal.read(lease.quoted);
  const size_t quotes_per_cell = work_.job.steps[work_.step].uses.steps.size();
  Batch batch{.model = lease.model};
  const auto enqueue = [&] {
    lane.calls += batch.cells.size();
    if (!batch.cells.empty()) lane.queue.push_back(std::exchange(batch, {.model = lease.model}));
  };
  size_t next = 0;
  for (const uint32_t set_size : lease.set_sizes) {
    if (batch.cells.size() + set_size > lane.balancer->batch_size()) enqueue();
    for (const size_t end = next + set_size; next < end; ++next) {
      add_call(lease.cells[next], std::span(quoted).subspan(next * quotes_per_cell, quotes_per_cell), batch);
    }
  }
  enqueue();
}

void Collector::send(Lane& lane) {
  const double time = now();
  if (!lane.queue.empty()) lane.abandoned = lane.balancer->given_up(time);
  if (lane.abandoned) lane.queue.clear();
  while (!lane.queue.empty()) {
    Batch& batch = lane.queue.front();
    const auto endpoint = lane.balancer->acquire(batch.cells.size(), time);
    if (!endpoint) return;
    batch.endpoint = *endpoint;
    const Model& model = lane.balancer->served().model;
    transport_.send(next_ticket_, model.endpoints[*endpoint], model, batch.requests);
    in_flight_.emplace(next_ticket_++, std::move(batch));
    lane.queue.pop_front();
  }
}

void Collector::handle(Reply reply) {
  Batch batch = std::move(in_flight_.extract(reply.ticket).mapped());
  Lane& lane = lanes_.at(batch.model);
  const Origin& origin = lane.balancer->served().servers[batch.endpoint].origin;
  if (reply.outcome == Reply::Outcome::answered && reply.revision != origin.revision) {
    reply.outcome = Reply::Outcome::refusal;
    reply.error = "it no longer serves " + origin.describe();
  }
  if (reply.outcome != Reply::Outcome::answered) {
    constexpr double warning_interval = 10;
    const double time = now();
    if (lane.balancer->failed(batch.endpoint, batch.cells.size(), reply, time) &&
        time - last_warning_ > warning_interval) {
      note("warning: {}: {}", origin.endpoint, reply.error);
      last_warning_ = time;
    }
    if (!stopping_ && !lane.abandoned) lane.queue.push_back(std::move(batch));
    return;
  }
  lane.balancer->answered(batch.endpoint, batch.cells.size());
  lane.calls -= batch.cells.size();
  std::vector<Record> records;
  records.reserve(batch.cells.size());
  for (size_t i = 0; i < batch.cells.size(); ++i) {
    Answer& answer = reply.answers[i];
    if (work_.job.steps[work_.step].keeps_prefill && is_usable(answer.status))
      answer.text.insert(0, batch.requests[i].prefill);
    if (answer.status == Status::ok && reasoning_is_unclosed(answer.text)) answer.status = Status::truncated;
    records.push_back({batch.cells[i], std::move(answer)});
  }
  recorder_.add(batch.model, origin, std::move(records));
}

void Collector::advance(double seconds) {
  for (auto& [model, lane] : lanes_) send(lane);
  for (auto reply = transport_.wait(seconds); reply; reply = transport_.wait(0)) handle(std::move(*reply));
}

void Collector::stop_sending() {
  stopping_ = true;
  for (auto& [model, lane] : lanes_) lane.queue.clear();
}

bool Collector::idle() const {
  return in_flight_.empty() &&
         std::ranges::all_of(lanes_, [](const auto& entry) { return entry.second.queue.empty(); });
}

}  // namespace biasgrid
