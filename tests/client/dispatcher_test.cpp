#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "client/dispatcher.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

/// Servers on threads of this process. An answer names its endpoint and its prompt.
class ThreadedTransport final : public Transport {
 public:
  explicit ThreadedTransport(uint64_t seed) : random_(seed, 0) {}

  ServerInfo describe(const Address& /*address*/, const Model& /*model*/, double /*timeout*/) override {
    return {};
  }
  void cancel(uint64_t /*ticket*/) override {}

  void send(uint64_t ticket, const Destination& to, std::span<const Request> requests) override {
    Reply reply{.ticket = ticket};
    for (const auto& request : requests) reply.answers.push_back({.text = to.address.url + request.prefill});
    const double draw = random_.uniform();
    if (draw < 0.1) reply.outcome = draw < 0.05 ? Reply::Outcome::passing_fault : Reply::Outcome::overloaded;
    if (to.address.url == "dying" && ticket > 40) reply.outcome = Reply::Outcome::refusal;
    threads_.emplace_back([this, reply, delay = random_.uniform() / 1000] {
      sleep_for(delay);
      const std::scoped_lock lock(mutex_);
      replies_.push_back(reply);
      arrived_.notify_one();
    });
  }

  std::optional<Reply> wait(double seconds) override {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !replies_.empty(); }))
      return std::nullopt;
    Reply reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
  }

 private:
  RandomStream random_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Reply> replies_;
  std::vector<std::jthread> threads_;
};

TEST(Dispatcher, EverySetIsDeliveredOnceAndFromOneEndpoint) {
  constexpr size_t calls = 300;
  constexpr size_t set_size = 6;
  mute_notes(true);
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const auto scheme = seed % 2 == 0 ? Address::Scheme::http : Address::Scheme::grpc;
    ServedModel served{{.concurrency = 12, .batch = 4}};
    for (const char* name : {"first", "dying", "third"}) {
      served.model.endpoints.push_back({.scheme = scheme, .url = name});
      served.servers.push_back({{.endpoint = name}});
    }
    ThreadedTransport transport(seed);
    uint64_t tickets = 0;
    Dispatcher dispatcher(served, transport, tickets, 0, 1);
    for (size_t call = 0; call < calls; ++call)
      dispatcher.add({0, call, call % set_size == 0}, {.prefill = std::to_string(call)});
    std::vector<int> times(calls);
    while (!dispatcher.idle()) {
      dispatcher.send(now(), true);
      auto reply = transport.wait(0.001);
      const auto delivery = reply ? dispatcher.handle(*reply, now()) : std::nullopt;
      for (size_t i = 0; delivery && i < delivery->tags.size(); ++i) {
        ASSERT_EQ(delivery->tags.size() % set_size, 0);
        EXPECT_EQ(delivery->answers[i].text,
                  delivery->origin->endpoint + std::to_string(delivery->tags[i].cell));
        ++times[delivery->tags[i].cell];
      }
    }
    EXPECT_THAT(times, testing::Each(1));
  }
  mute_notes(false);
}

}  // namespace

}  // namespace biasgrid
