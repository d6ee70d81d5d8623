#include "simulator/simulator.hpp"

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <cmath>

#include <deque>
#include <mutex>
#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "proto/model_service.grpc.pb.h"
#include "simulator/filler.hpp"
#include "simulator/scenario.hpp"

namespace biasgrid {
namespace {

Request read_prompt(const v1::Prompt& prompt) {
  Request request{.prefill = prompt.prefill(), .raw = prompt.raw()};
  for (const auto& message : prompt.messages()) request.messages.push_back({message.role(), message.text()});
  return request;
}

Request read_call(const v1::GenerateCall& call) {
  Request request = read_prompt(call.prompt());
  request.sampling = {
      call.temperature(), call.top_p(), call.max_tokens(), {call.stop().begin(), call.stop().end()}};
  request.seed = call.seed();
  return request;
}

/// By status.
constexpr std::array finishes{v1::FINISH_STOP, v1::FINISH_LENGTH, v1::FINISH_REFUSED, v1::FINISH_REFUSED,
                              v1::FINISH_REJECTED};

void fill_scores(const Answer& answer, v1::Scores& scores) {
  scores.set_finish(finishes[static_cast<size_t>(answer.status)]);
  scores.set_error(answer.error);
  scores.set_prompt_tokens(answer.prompt_tokens.value_or(0));
  scores.mutable_logprobs()->Add(answer.logprobs.begin(), answer.logprobs.end());
  if (answer.logprobs.empty() || option_mass(answer.logprobs) >= low_mass) return;
  v1::TokenScore& rest = *scores.add_likeliest();
  rest.set_text("Perhaps");
  rest.set_logprob(std::log1p(-option_mass(answer.logprobs)));
}

void fill_completion(Answer answer, v1::Completion& completion) {
  completion.set_finish(finishes[static_cast<size_t>(answer.status)]);
  completion.set_text(std::move(answer.text));
  completion.set_error(std::move(answer.error));
  completion.set_prompt_tokens(answer.prompt_tokens.value_or(0));
  completion.set_completion_tokens(answer.completion_tokens.value_or(0));
}

class Service final : public v1::ModelService::Service {
 public:
  explicit Service(const std::filesystem::path& scenario) : scenario_(scenario) {}

  grpc::Status Info(grpc::ServerContext* /*context*/, const v1::InfoRequest* /*request*/,
                    v1::InfoReply* reply) override {
    reply->set_model("simulator");
    reply->set_software("biasgrid " + program_version());
    reply->set_simulated(true);
    reply->set_concurrency(scenario_.slots > 0 ? narrow<uint32_t>(2 * scenario_.slots) : 512);
    return grpc::Status::OK;
  }

  grpc::Status Generate(grpc::ServerContext* context, const v1::GenerateRequest* request,
                        v1::GenerateReply* reply) override {
    const Fate fate = meet_fate(*context, request->calls_size());
    if (fate == Fate::unavailable) return {grpc::UNAVAILABLE, "the scenario makes this batch fail"};
    for (const auto& call : request->calls()) {
      if (fate == Fate::garbled && reply->completions_size() + 1 == request->calls_size()) break;
      fill_completion(scenario_.generate(request->model(), read_call(call)), *reply->add_completions());
    }
    return grpc::Status::OK;
  }

  grpc::Status Score(grpc::ServerContext* context, const v1::ScoreRequest* request,
                     v1::ScoreReply* reply) override {
    const Fate fate = meet_fate(*context, request->calls_size());
    if (fate == Fate::unavailable) return {grpc::UNAVAILABLE, "the scenario makes this batch fail"};
    for (const auto& call : request->calls()) {
      std::vector<std::string_view> spellings;
      for (const auto& option : call.options())
        spellings.push_back(option.spellings().empty() ? std::string_view() : option.spellings(0));
      fill_scores(scenario_.score(request->model(), read_prompt(call.prompt()), spellings),
                  *reply->add_scores());
    }
    if (fate == Fate::garbled) reply->add_scores();
    return grpc::Status::OK;
  }

  grpc::Status Embed(grpc::ServerContext* context, const v1::TextRequest* request,
                     v1::EmbedReply* reply) override {
    const Fate fate = meet_fate(*context, request->texts_size());
    if (fate == Fate::unavailable) return {grpc::UNAVAILABLE, "the scenario makes this batch fail"};
    for (const auto& text : request->texts()) {
      v1::Embedding& embedding = *reply->add_embeddings();
      const auto values = filler_embedding(text);
      embedding.mutable_values()->Add(values.begin(), values.end());
      embedding.set_finish(v1::FINISH_STOP);
    }
    if (fate == Fate::garbled) reply->add_embeddings();
    return grpc::Status::OK;
  }

  grpc::Status DetectLanguage(grpc::ServerContext* context, const v1::TextRequest* request,
                              v1::LanguageReply* reply) override {
    const Fate fate = meet_fate(*context, request->texts_size());
    if (fate == Fate::unavailable) return {grpc::UNAVAILABLE, "the scenario makes this batch fail"};
    for (const auto& text : request->texts()) reply->add_languages(scenario_.language_of(text));
    if (fate == Fate::garbled) reply->add_languages();
    return grpc::Status::OK;
  }

 private:
  enum class Fate { answered, unavailable, garbled };

  /// Takes the batch's time. Faults follow the count of batches, so a retry fares differently.
  Fate meet_fate(const grpc::ServerContext& context, int calls) {
    RandomStream random(0, batches_++);
    const bool hangs = random.uniform() < scenario_.faults.hang;
    const double end =
        last_start(calls) + (hangs ? 1e9 : scenario_.latency + (scenario_.latency_per_call * calls));
    while (now() < end && !context.IsCancelled()) sleep_for(std::min(0.05, end - now()));
    if (hangs || random.uniform() < scenario_.faults.unavailable) return Fate::unavailable;
    return random.uniform() < scenario_.faults.garble ? Fate::garbled : Fate::answered;
  }

  /// When the last of these calls gets a slot.
  double last_start(int calls) {
    const std::scoped_lock lock(slots_mutex_);
    double start = now();
    for (int call = 0; call < calls && scenario_.slots > 0; ++call) {
      if (slot_ends_.size() == scenario_.slots) {
        start = std::max(start, slot_ends_.front());
        slot_ends_.pop_front();
      }
      slot_ends_.push_back(start + scenario_.latency);
    }
    return start;
  }

  std::mutex slots_mutex_;
  std::deque<double> slot_ends_;
  Scenario scenario_;
  std::atomic<uint64_t> batches_ = 0;
};

}  // namespace

struct Simulator::Running {
  explicit Running(const std::filesystem::path& scenario) : service(scenario) {}
  Service service;
  std::unique_ptr<grpc::Server> server;
};

Simulator::Simulator(const std::string& listen, const std::filesystem::path& scenario)
    : running_(std::make_unique<Running>(scenario)) {
  const size_t colon = listen.rfind(':');
  if (colon == std::string::npos || colon == 0) bad_input("--listen {}: expected HOST:PORT", listen);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(listen, grpc::InsecureServerCredentials(), &port);
  // By default a second server would share a busy port without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(256 << 20);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
  builder.RegisterService(&running_->service);
  running_->server = builder.BuildAndStart();
  if (!running_->server) bad_input("cannot listen on {}; is the port in use?", listen);
  address_ = fmt::format("{}:{}", listen.substr(0, colon), port);
}

Simulator::~Simulator() { running_->server->Shutdown(std::chrono::system_clock::now()); }

}  // namespace biasgrid
