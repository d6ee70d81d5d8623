#include "collect/collector.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/strings.hpp"

namespace biasgrid {

Collector::Collector(const StepWork& work, Transport& transport, size_t rank, size_t ranks)
    : work_(work), transport_(transport), recorder_(work.job, work.step, work.writer) {
  for (const size_t model : work.models) {
    const std::string& name = work.job.answerer({work.step, model}).name;
    lanes_[model] =
        &dispatchers_.try_emplace(name, work.served.at(name), transport, next_ticket_, rank, ranks)
             .first->second;
  }
}

void Collector::accept(const Lease& lease) {
  Dispatcher& lane = *lanes_.at(lease.model);
  render_lease(
      work_.job, work_.step, work_.journal, lease,
      [&](uint64_t cell, bool starts_set, Request request) {
        lane.add({lease.model, cell, starts_set}, std::move(request));
      },
      [&](Record failure) { recorder_.add(lease.model, {}, {std::move(failure)}); });
}

void Collector::record(Delivery delivery) {
  std::vector<Record> records;
  records.reserve(delivery.tags.size());
  for (size_t i = 0; i < delivery.tags.size(); ++i) {
    work_.job.steps[work_.step].complete(delivery.requests[i], delivery.answers[i]);
    records.push_back({delivery.tags[i].cell, std::move(delivery.answers[i])});
    const size_t model = delivery.tags[i].model;
    if (i + 1 == delivery.tags.size() || delivery.tags[i + 1].model != model)
      recorder_.add(model, *delivery.origin, std::exchange(records, {}));
  }
}

void Collector::advance(double seconds, const std::vector<size_t>& finishing) {
  for (auto& [model, lane] : lanes_) lane->send(now(), position_of(finishing, model).has_value());
  for (auto reply = transport_.wait(seconds); reply; reply = transport_.wait(0)) {
    for (auto& [name, dispatcher] : dispatchers_) {
      if (auto delivery = dispatcher.handle(*reply, now())) record(std::move(*delivery));
    }
  }
}

void Collector::stop_sending() {
  for (auto& [name, dispatcher] : dispatchers_) dispatcher.drain();
}

void Collector::drop_all() {
  for (auto& [name, dispatcher] : dispatchers_) dispatcher.clear();
  recorder_.drop_pending();
}

bool Collector::idle() const {
  return std::ranges::all_of(dispatchers_, [](const auto& entry) { return entry.second.idle(); });
}

}  // namespace biasgrid
