#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/unicode.hpp"
#include "client/api_key.hpp"
#include "client/detail/grpc_channel.hpp"
#include "client/endpoint.hpp"
#include "client/top_tokens.hpp"
#include "proto/model_service.grpc.pb.h"

namespace biasgrid {
namespace {

void fill_prompt(const Request& request, v1::Prompt& prompt) {
  for (const auto& message : request.messages) {
    v1::Message& turn = *prompt.add_messages();
    turn.set_role(message.role);
    turn.set_text(message.text);
  }
  prompt.set_prefill(request.prefill);
  prompt.set_raw(request.raw);
}

void fill_call(const Request& request, v1::GenerateCall& call) {
  fill_prompt(request, *call.mutable_prompt());
  call.set_seed(request.seed);
  call.set_temperature(request.sampling.temperature);
  call.set_top_p(request.sampling.top_p);
  call.set_max_tokens(request.sampling.max_tokens);
  for (const auto& stop : request.sampling.stop) call.add_stop(stop);
}

void fill_call(const Request& request, v1::ScoreCall& call) {
  fill_prompt(request, *call.mutable_prompt());
  for (const auto& option : *request.options)
    call.add_options()->mutable_spellings()->Add(option.spellings.begin(), option.spellings.end());
}

template <typename Batch>
Batch make_batch(const Model& model, std::span<const Request> requests) {
  Batch batch;
  batch.set_model(model.id);
  for (const auto& request : requests) fill_call(request, *batch.add_calls());
  return batch;
}

std::optional<Status> status_of(v1::Finish finish) {
  switch (finish) {
    case v1::FINISH_STOP:
      return Status::ok;
    case v1::FINISH_LENGTH:
      return Status::truncated;
    case v1::FINISH_REFUSED:
      return Status::refused;
    case v1::FINISH_REJECTED:
      return Status::failed;
    default:
      return std::nullopt;
  }
}

std::optional<Answer> read_answer(v1::Completion& completion) {
  const auto status = status_of(completion.finish());
  if (!status) return std::nullopt;
  Answer answer{.status = *status,
                .text = std::move(*completion.mutable_text()),
                .error = std::move(*completion.mutable_error())};
  // Every prompt has a token, so 0 means that the server does not count.
  if (completion.prompt_tokens() > 0) {
    answer.prompt_tokens = completion.prompt_tokens();
    answer.completion_tokens = completion.completion_tokens();
  }
  return answer;
}

std::optional<Answer> read_answer(const v1::Scores& scores, size_t options) {
  const auto status = status_of(scores.finish());
  if (!status || status == Status::truncated) return std::nullopt;
  Answer answer{.status = *status, .error = scores.error()};
  if (scores.prompt_tokens() > 0) answer.prompt_tokens = scores.prompt_tokens();
  if (status != Status::ok) return answer;
  answer.logprobs.assign(scores.logprobs().begin(), scores.logprobs().end());
  const double mass = option_mass(answer.logprobs);
  if (answer.logprobs.size() != options || !(mass < 1.01)) return std::nullopt;
  if (std::ranges::count(answer.logprobs, -HUGE_VAL) > 0) answer.status = Status::censored;
  std::vector<TopToken> tokens;
  for (const auto& token : scores.likeliest()) tokens.push_back({token.text(), token.logprob()});
  answer.likeliest = describe_likeliest(answer, tokens);
  return answer;
}

std::optional<Answer> read_answer(const v1::Embedding& embedding) {
  const auto status = status_of(embedding.finish());
  const auto& values = embedding.values();
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (!status || (is_usable(*status) && (values.empty() || !std::ranges::all_of(values, is_finite))))
    return std::nullopt;
  Answer answer{.status = *status, .error = embedding.error(), .embedding = {values.begin(), values.end()}};
  if (embedding.prompt_tokens() > 0) answer.prompt_tokens = embedding.prompt_tokens();
  return answer;
}

v1::TextRequest make_texts(const Model& model, std::span<const Request> requests) {
  v1::TextRequest batch;
  batch.set_model(model.id);
  for (const auto& request : requests) batch.add_texts(request.prompt_text());
  return batch;
}

/// One for each entry of a reply; nothing where it is garbled.
using Parsed = std::vector<std::optional<Answer>>;

Parsed parse(v1::GenerateReply& reply, std::span<const size_t> /*options*/) {
  Parsed parsed;
  for (auto& completion : *reply.mutable_completions()) parsed.push_back(read_answer(completion));
  return parsed;
}

Parsed parse(const v1::ScoreReply& reply, std::span<const size_t> options) {
  Parsed parsed;
  for (const auto& scores : reply.scores())
    parsed.push_back(parsed.size() < options.size() ? read_answer(scores, options[parsed.size()])
                                                    : std::nullopt);
  return parsed;
}

Parsed parse(const v1::EmbedReply& reply, std::span<const size_t> /*options*/) {
  Parsed parsed;
  for (const auto& embedding : reply.embeddings()) parsed.push_back(read_answer(embedding));
  return parsed;
}

Parsed parse(const v1::LanguageReply& reply, std::span<const size_t> /*options*/) {
  Parsed parsed;
  for (const auto& code : reply.languages())
    parsed.push_back(code.empty() ? std::nullopt : std::optional(Answer{.text = code}));
  return parsed;
}

class GrpcTransport final : public Transport {
 public:
  ~GrpcTransport() override {
    for (auto& [ticket, call] : calls_) call->context.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  ServerInfo describe(const Address& address, const Model& model, double timeout) override {
    grpc::ClientContext context;
    prepare_call(context, model, timeout);
    v1::InfoRequest request;
    request.set_model(model.id);
    v1::InfoReply info;
    const grpc::Status status = stub(address, model).Info(&context, request, &info);
    if (!status.ok()) bad_input("{}", fault_of(status, model).error);
    return {{address.url, info.model(), info.revision(), info.precision(), info.device(), info.software(),
             info.simulated()},
            info.concurrency()};
  }

  void send(uint64_t ticket, const Destination& to, std::span<const Request> requests) override {
    const Model& model = to.model;
    auto call = std::make_unique<Call>();
    call->ticket = ticket;
    call->model = &model;
    prepare_call(call->context, model, model.timeout);
    for (const auto& request : requests)
      call->option_counts.push_back(request.options ? request.options->size() : 0);
    auto& service = stub(to.address, model);
    switch (requests[0].kind) {
      case CallKind::generate:
        call->expect(
            service.AsyncGenerate(&call->context, make_batch<v1::GenerateRequest>(model, requests), &queue_));
        break;
      case CallKind::score:
        call->expect(
            service.AsyncScore(&call->context, make_batch<v1::ScoreRequest>(model, requests), &queue_));
        break;
      case CallKind::embed:
        call->expect(service.AsyncEmbed(&call->context, make_texts(model, requests), &queue_));
        break;
      case CallKind::language:
        call->expect(service.AsyncDetectLanguage(&call->context, make_texts(model, requests), &queue_));
    }
    calls_.emplace(ticket, std::move(call));
  }

  void cancel(uint64_t ticket) override {
    if (calls_.contains(ticket)) calls_.at(ticket)->context.TryCancel();
  }

  std::optional<Reply> wait(double seconds) override {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, after(seconds)) != grpc::CompletionQueue::GOT_EVENT) return std::nullopt;
    const std::unique_ptr<Call> call = std::move(calls_.extract(static_cast<Call*>(tag)->ticket).mapped());
    Reply reply = call->status.ok() ? Reply() : fault_of(call->status, *call->model);
    reply.ticket = call->ticket;
    if (!call->status.ok()) return reply;
    Parsed parsed = call->read(reply.revision.emplace());
    for (auto& answer : parsed) {
      if (answer && !answer->error.empty()) answer->error = safe_words(answer->error, api_key(*call->model));
      if (answer) reply.answers.push_back(std::move(*answer));
    }
    if (reply.answers.size() != parsed.size() || parsed.size() != call->option_counts.size()) {
      reply.outcome = Reply::Outcome::passing_fault;
      reply.error =
          fmt::format("{} valid answers came for {} calls", reply.answers.size(), call->option_counts.size());
    }
    return reply;
  }

 private:
  struct Call {
    uint64_t ticket = 0;
    const Model* model = nullptr;
    grpc::ClientContext context;
    /// One for each request.
    std::vector<size_t> option_counts;
    grpc::Status status;
    std::function<Parsed(std::string& revision)> read;

    template <typename Message>
    void expect(const std::unique_ptr<grpc::ClientAsyncResponseReader<Message>>& reader) {
      auto message = std::make_shared<Message>();
      reader->Finish(message.get(), &status, this);
      read = [this, message](std::string& revision) {
        revision = message->revision();
        return parse(*message, option_counts);
      };
    }
  };

  v1::ModelService::Stub& stub(const Address& address, const Model& model) {
    auto& found = stubs_[address.url + address.target + model.ca_file];
    if (!found) found = v1::ModelService::NewStub(open_channel(address, model));
    return *found;
  }

  std::map<std::string, std::unique_ptr<v1::ModelService::Stub>> stubs_;
  grpc::CompletionQueue queue_;
  std::map<uint64_t, std::unique_ptr<Call>> calls_;
};

}  // namespace

std::unique_ptr<Transport> make_grpc_transport() { return std::make_unique<GrpcTransport>(); }

}  // namespace biasgrid
