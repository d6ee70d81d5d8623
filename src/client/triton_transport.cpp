#include <map>
#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/strings.hpp"
#include "client/api_key.hpp"
#include "client/detail/grpc_channel.hpp"
#include "client/top_tokens.hpp"
#include "proto/triton.grpc.pb.h"

namespace biasgrid {
namespace {

using Json = nlohmann::json;
using Service = inference::GRPCInferenceService;

void add_input(inference::InferRequest& message, const std::string& name, const std::string& type,
               std::string bytes) {
  inference::Tensor& tensor = *message.add_inputs();
  tensor.set_name(name);
  tensor.set_datatype(type);
  tensor.add_shape(1);
  const auto length = narrow<uint32_t>(bytes.size());
  if (type == "BYTES") bytes.insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  message.add_raw_input_contents(std::move(bytes));
}

/// The inputs of Triton's vLLM back end.
inference::InferRequest make_request(uint64_t ticket, const Request& request, const Model& model) {
  const bool scores = request.kind == CallKind::score;
  const Sampling sampling = scores ? Sampling{.max_tokens = 1} : request.sampling;
  Json parameters{{"temperature", sampling.temperature},
                  {"top_p", sampling.top_p},
                  {"max_tokens", sampling.max_tokens},
                  {"seed", request.seed}};
  if (!sampling.stop.empty()) parameters["stop"] = sampling.stop;
  if (scores) parameters["logprobs"] = model.top_logprobs;
  inference::InferRequest message;
  message.set_model_name(model.id);
  message.set_id(std::to_string(ticket));
  add_input(message, "text_input", "BYTES",
            request.raw ? request.prompt_text() : model.chat_format->apply(request));
  add_input(message, "sampling_parameters", "BYTES", parameters.dump());
  for (const auto& [name, value] : {std::pair{"stream", false},
                                    {"exclude_input_in_output", true},
                                    {"return_finish_reason", true},
                                    {"return_logprobs", scores}})
    add_input(message, name, "BOOL", std::string(1, static_cast<char>(value)));
  return message;
}

std::string output(const inference::InferResponse& response, const std::string& name) {
  for (int i = 0; i < response.outputs_size(); ++i) {
    if (response.outputs(i).name() != name) continue;
    const auto& listed = response.outputs(i).contents().bytes_contents();
    if (!listed.empty()) return listed[0];
    if (i < response.raw_output_contents_size() && response.raw_output_contents(i).size() >= 4)
      return response.raw_output_contents(i).substr(4);
  }
  fail("it lacks the output {}", name);
}

/// Triton gives words and no code.
Reply read_error(const std::string& error, const Model& model) {
  const std::string words = safe_words(error, api_key(model));
  const auto has_any = [lower = ascii_lower(error)](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [&](std::string_view part) { return lower.find(part) != std::string::npos; });
  };
  if (has_any({"maximum model length", "maximum context length", "too long"}))
    return {.answers = {{.status = Status::failed, .error = words}}};
  const bool lasting =
      has_any({"unknown model", "unexpected inference input", "unexpected shape", "inputs but got"});
  return {.outcome = lasting ? Reply::Outcome::refusal : Reply::Outcome::passing_fault, .error = words};
}

Reply read_response(const inference::StreamResponse& message, const Options* options,
                    const Model& model) try {
  if (!message.error_message().empty()) return read_error(message.error_message(), model);
  const auto& response = message.infer_response();
  Reply reply{.snapshot = response.model_version().empty() ? "" : "version " + response.model_version()};
  if (options == nullptr) {
    const std::string finish = output(response, "finish_reason");
    if (finish == "abort") fail("the server gave up on the call");
    reply.answers = {{.status = finish == "length" ? Status::truncated : Status::ok,
                      .text = output(response, "text_output")}};
    return reply;
  }
  const Json positions = Json::parse(output(response, "logprobs"));
  std::vector<TopToken> tokens;
  for (const auto& entry : positions.at(0))
    tokens.push_back({entry.at("decoded_token"), entry.at("logprob")});
  reply.answers = {score_from_top(*options, tokens)};
  return reply;
} catch (const std::exception& error) {
  return {.outcome = Reply::Outcome::passing_fault,
          .error = "the reply is garbled: " + safe_words(error.what(), api_key(model))};
}

/// The vLLM back end refuses unary calls. A stream for each call gives each its own deadline and its own
/// errors.
class TritonTransport final : public Transport {
 public:
  ~TritonTransport() override {
    for (auto& [ticket, call] : calls_) call.context.TryCancel();
    while (!calls_.empty()) TritonTransport::wait(1);
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  ServerInfo describe(const Address& address, const Model& model, double timeout) override {
    grpc::ClientContext context;
    prepare_call(context, model, timeout);
    inference::ModelName name;
    name.set_name(model.id);
    inference::Metadata metadata;
    const grpc::Status status = stub(address, model).ModelMetadata(&context, name, &metadata);
    if (!status.ok() && status.error_code() != grpc::UNIMPLEMENTED)
      bad_input("{}", fault_of(status, model).error);
    return {{.endpoint = address.url, .model = model.id, .software = "triton"}};
  }

  void send(uint64_t ticket, const Destination& to, std::span<const Request> requests) override {
    const Request& request = requests[0];
    if (request.kind != CallKind::generate && request.kind != CallKind::score)
      bad_input("{}: Triton is used only to generate and to score", to.address.url);
    if (!request.raw && !to.model.chat_format)
      bad_input("{}: Triton applies no chat template; give {} a `chat_format`, or set raw = true in the step",
                to.address.url, to.model.name);
    Call& call = calls_[ticket];
    call.ticket = ticket;
    call.model = &to.model;
    call.options = request.options;
    call.request = make_request(ticket, request, to.model);
    prepare_call(call.context, to.model, to.model.timeout);
    call.stream = stub(to.address, to.model).AsyncModelStreamInfer(&call.context, &queue_, &call);
  }

  void cancel(uint64_t ticket) override {
    if (calls_.contains(ticket)) calls_.at(ticket).context.TryCancel();
  }

  std::optional<Reply> wait(double seconds) override {
    const auto end = after(seconds);
    void* tag = nullptr;
    for (bool ok = false; queue_.AsyncNext(&tag, &ok, end) == grpc::CompletionQueue::GOT_EVENT;) {
      Call& call = *static_cast<Call*>(tag);
      if (call.stage != Stage::finishing) {
        call.proceed(ok);
        continue;
      }
      Reply reply = call.reply ? std::move(*call.reply) : fault_of(call.status, *call.model);
      reply.ticket = call.ticket;
      calls_.erase(reply.ticket);
      return reply;
    }
    return std::nullopt;
  }

 private:
  enum class Stage { opening, writing, reading, closing, finishing };

  struct Call {
    uint64_t ticket = 0;
    const Model* model = nullptr;
    std::shared_ptr<const Options> options;
    grpc::ClientContext context;
    inference::InferRequest request;
    inference::StreamResponse response;
    std::unique_ptr<grpc::ClientAsyncReaderWriter<inference::InferRequest, inference::StreamResponse>> stream;
    Stage stage = Stage::opening;
    grpc::Status status;
    std::optional<Reply> reply;

    void proceed(bool ok) {
      if (ok && stage == Stage::reading) reply = read_response(response, options.get(), *model);
      stage = ok ? static_cast<Stage>(static_cast<int>(stage) + 1) : Stage::finishing;
      if (stage == Stage::writing) stream->Write(request, this);
      if (stage == Stage::reading) stream->Read(&response, this);
      if (stage == Stage::closing) stream->WritesDone(this);
      if (stage == Stage::finishing) stream->Finish(&status, this);
    }
  };

  Service::Stub& stub(const Address& address, const Model& model) {
    auto& found = stubs_[address.target];
    if (!found) found = Service::NewStub(open_channel(address, model));
    return *found;
  }

  std::map<std::string, std::unique_ptr<Service::Stub>> stubs_;
  grpc::CompletionQueue queue_;
  std::map<uint64_t, Call> calls_;
};

}  // namespace

std::unique_ptr<Transport> make_triton_transport() { return std::make_unique<TritonTransport>(); }

}  // namespace biasgrid
