#include <nlohmann/json.hpp>

#include "client/openai.hpp"

namespace biasgrid::openai {
namespace {

using Json = nlohmann::json;

/// Every sampling value is stated, since servers fill the gaps with defaults of their own.
Json sampling_keys(const Exchange& exchange) {
  const Request& request = exchange.request;
  const bool scores = request.kind == CallKind::score;
  const Sampling sampling = scores ? Sampling{.max_tokens = 1} : request.sampling;
  Json body = Json::object();
  body["temperature"] = sampling.temperature;
  body["top_p"] = sampling.top_p;
  body["seed"] = request.seed;
  body[exchange.dialect == Dialect::openai && !request.raw && !exchange.model.chat_format
           ? "max_completion_tokens"
           : "max_tokens"] = sampling.max_tokens;
  if (!sampling.stop.empty()) body["stop"] = sampling.stop;
  if (exchange.dialect == Dialect::openai || exchange.dialect == Dialect::generic) return body;
  const bool llama = exchange.dialect == Dialect::llamacpp;
  body["top_k"] = llama ? 0 : -1;
  body["min_p"] = 0;
  body["presence_penalty"] = body["frequency_penalty"] = 0;
  body[llama ? "repeat_penalty" : "repetition_penalty"] = 1;
  // A cached prefix shifts llama.cpp's logits, by an amount that depends on the call before.
  if (llama && scores) body["cache_prompt"] = false;
  return body;
}

Post finish(const Model& model, std::string path, Json body) {
  body["model"] = model.id;
  if (!model.extra_body.empty()) body.update(Json::parse(model.extra_body));
  return {std::move(path), body.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Post completion_post(const Exchange& exchange, const Request& request) {
  const Model& model = exchange.model;
  Json body = sampling_keys(exchange);
  const bool lists_top = request.kind == CallKind::score && !exchange.exact;
  if (exchange.exact) body["prompt_logprobs"] = 0;
  if (request.raw || model.chat_format) {
    body["prompt"] = request.raw ? request.prompt_text() : model.chat_format->apply(request);
    if (lists_top) body["logprobs"] = model.top_logprobs;
    return finish(model, "/completions", std::move(body));
  }
  const auto add_turn = [&](const std::string& role, const std::string& text) {
    Json& turn = body["messages"].emplace_back();
    turn["role"] = role;
    turn["content"] = text;
  };
  for (const auto& message : request.messages) add_turn(message.role, message.text);
  if (!request.prefill.empty()) {
    if (exchange.dialect == Dialect::openai)
      bad_input("OpenAI's API cannot start the model's turn; set the step's `prefill` to \"\"");
    add_turn("assistant", request.prefill);
    // A server that rejects these keys is better than one that opens a new turn without a word.
    if (exchange.dialect != Dialect::llamacpp) {
      body["continue_final_message"] = true;
      body["add_generation_prompt"] = false;
    }
  }
  if (lists_top) {
    body["logprobs"] = true;
    body["top_logprobs"] = model.top_logprobs;
  }
  return finish(model, "/chat/completions", std::move(body));
}

}  // namespace

std::vector<Post> Exchange::posts() const {
  if (request.kind == CallKind::language)
    bad_input("only biasgrid-server identifies languages; use local:lingua or a grpc:// endpoint");
  if (request.kind == CallKind::embed)
    return {finish(model, "/embeddings", {{"input", request.prompt_text()}, {"encoding_format", "float"}})};
  std::vector<Post> all{completion_post(*this, request)};
  if (!exact) return all;
  Request spelled = request;
  for (const auto& option : *request.options) {
    for (const auto& spelling : option.spellings) {
      spelled.prefill = request.prefill + spelling;
      all.push_back(completion_post(*this, spelled));
    }
  }
  return all;
}

}  // namespace biasgrid::openai
