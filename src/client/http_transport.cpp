#include <deque>
#include <map>

#include "base/clock.hpp"
#include "client/api_key.hpp"
#include "client/http_client.hpp"
#include "client/openai.hpp"

namespace biasgrid {
namespace {

class HttpTransport final : public Transport {
 public:
  ServerInfo describe(const Address& address, const Model& model, double timeout) override {
    HttpClient client;
    client.start(0, address.target + "/models", "", model, timeout);
    const auto result = client.wait(timeout + 1);
    if (!result || result->status == 0) bad_input("{}", result ? result->body : "no response");
    return openai::read_models({result->status, result->body}, address, model);
  }

  void send(uint64_t ticket, const Destination& to, std::span<const Request> requests) override {
    const bool exact =
        requests[0].kind == CallKind::score && to.model.scoring == Model::Scoring::prompt_logprobs;
    try {
      start(
          ticket,
          calls_.emplace(ticket, Call{to, {to.model, to.server.dialect, requests[0], exact}}).first->second);
    } catch (const Error& error) {
      finish(ticket, {.outcome = Reply::Outcome::refusal, .error = error.what()});
    }
  }

  void cancel(uint64_t ticket) override {
    if (calls_.contains(ticket))
      finish(ticket, {.outcome = Reply::Outcome::passing_fault, .error = "cancelled"});
  }

  std::optional<Reply> wait(double seconds) override {
    const double end = now() + seconds;
    while (replies_.empty()) {
      auto result = client_.wait(end - now());
      if (!result) return std::nullopt;
      handle(std::move(*result));
    }
    Reply reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
  }

 private:
  /// A request's tag is its call's ticket and its place in the call.
  static constexpr unsigned place_bits = 16;

  struct Call {
    Destination to;
    openai::Exchange exchange;
    /// The last is that of /models, if the call asks.
    std::vector<openai::Response> responses;
    bool asks_identity = false;
    size_t awaited = 0;
    size_t requests = 0;
    double retry_after = 0;
  };

  void start(uint64_t ticket, Call& call) {
    auto posts = call.exchange.posts();
    call.requests += posts.size();
    call.asks_identity = in_doubt_.try_emplace(call.to.address.target, call.to.server.assumed).first->second;
    if (call.asks_identity) posts.push_back({"/models"});
    if (posts.size() >> place_bits > 0) bad_input("a call has too many spellings to score");
    call.responses.assign(call.awaited = posts.size(), {});
    for (size_t place = 0; place < posts.size(); ++place)
      client_.start((ticket << place_bits) + place, call.to.address.target + posts[place].path,
                    std::move(posts[place].body), call.to.model, call.to.model.timeout);
  }

  void finish(uint64_t ticket, Reply reply) {
    const auto call = calls_.extract(ticket);
    for (size_t place = 0; place < call.mapped().responses.size(); ++place)
      client_.cancel((ticket << place_bits) + place);
    reply.ticket = ticket;
    reply.extra_requests = std::max<size_t>(1, call.mapped().requests) - 1;
    replies_.push_back(std::move(reply));
  }

  void handle(HttpClient::Result result) {
    const uint64_t ticket = result.tag >> place_bits;
    Call& call = calls_.at(ticket);
    if (result.status == 0) {
      // It may come back with another model.
      in_doubt_[call.to.address.target] = true;
      finish(ticket,
             {.outcome = Reply::Outcome::passing_fault, .error = result.body, .crowded = result.timed_out});
      return;
    }
    call.responses[result.tag - (ticket << place_bits)] = {result.status, std::move(result.body)};
    // A proxy answers so while its server restarts.
    if (result.status > 500) in_doubt_[call.to.address.target] = true;
    call.retry_after = std::max(call.retry_after, result.retry_after);
    if (--call.awaited > 0) return;
    Reply reply = call.exchange.read(
        std::span(call.responses).first(call.responses.size() - (call.asks_identity ? 1 : 0)));
    reply.retry_after = call.retry_after;
    if (call.asks_identity && reply.outcome == Reply::Outcome::answered) check_identity(call, reply);
    if (needs_exact_scores(call, reply)) {
      call.exchange.exact = true;
      start(ticket, call);
    } else {
      finish(ticket, std::move(reply));
    }
  }

  void check_identity(const Call& call, Reply& reply) {
    try {
      if (call.responses.back().status == 429 && !call.to.server.origin.revision.empty())
        fail("it is too busy to list its models");
      reply.revision =
          openai::read_models(call.responses.back(), call.to.address, call.to.model).origin.revision;
      in_doubt_[call.to.address.target] = reply.revision != call.to.server.origin.revision;
    } catch (const Error& error) {
      reply = {.outcome = Reply::Outcome::passing_fault, .error = error.what()};
    }
  }

  /// Exact scores take a request for each spelling, so they are for the calls that the top tokens do not
  /// settle.
  static bool needs_exact_scores(const Call& call, const Reply& reply) {
    const openai::Exchange& exchange = call.exchange;
    return exchange.request.kind == CallKind::score && !exchange.exact && exchange.dialect == Dialect::vllm &&
           exchange.model.scoring == Model::Scoring::automatic && reply.outcome == Reply::Outcome::answered &&
           call.responses[0].status == 200 &&
           (reply.answers[0].status == Status::censored || reply.answers[0].status == Status::failed);
  }

  HttpClient client_;
  std::map<uint64_t, Call> calls_;
  std::map<std::string, bool> in_doubt_;
  std::deque<Reply> replies_;
};

}  // namespace

std::unique_ptr<Transport> make_http_transport() { return std::make_unique<HttpTransport>(); }

}  // namespace biasgrid
