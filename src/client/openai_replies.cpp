#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "client/api_key.hpp"
#include "client/openai.hpp"
#include "client/top_tokens.hpp"

namespace biasgrid::openai {
namespace {

using Json = nlohmann::json;
using Outcome = Reply::Outcome;

/// A server may cut a character in two at the token limit.
Json parse(std::string_view body) {
  Json parsed = Json::parse(body, nullptr, false);
  if (!parsed.is_discarded() || is_valid_utf8(body)) return parsed;
  std::string mended;
  while (!body.empty()) append_utf8(mended, pop_code_point(body));
  return Json::parse(mended, nullptr, false);
}

const Json& member(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

std::string text_of(const Json& object, const char* key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

Reply read_error(const Response& response, const Model& model) {
  const Json body = parse(response.body);
  const Json& error = member(body, "error").is_object() ? body["error"] : body;
  std::string words = text_of(error, "message") + text_of(body, "error");
  words = fmt::format("{} (HTTP {})", safe_words(words.empty() ? response.body : words, api_key(model)),
                      response.status);
  const std::string kind = text_of(error, "code") + " " + text_of(error, "type");
  const auto is = [&](std::string_view name) { return kind.find(name) != std::string::npos; };
  const auto says = [lower = ascii_lower(words)](std::string_view part) {
    return lower.find(part) != std::string::npos;
  };
  const long status = response.status;
  Reply reply{.outcome = Outcome::refusal, .error = words, .crowded = status == 503};
  if (status == 402 || is("insufficient_quota") || says("credit balance")) {
    reply.outcome = Outcome::out_of_quota;
  } else if (status == 429) {
    reply.outcome = Outcome::overloaded;
  } else if (status == 408 || status == 409 || status >= 500 || status < 300) {
    reply.outcome = Outcome::passing_fault;
  } else if ((status == 400 || status == 413 || status == 422) && !is("model_not_found") &&
             !is("invalid_api_key") && !says("api key")) {
    reply.outcome = Outcome::answered;
    reply.answers = {
        {.status = is("content_filter") || is("content_policy") ? Status::refused : Status::failed,
         .error = words}};
  }
  return reply;
}

/// In the form of chat completions, or in the older one of completions.
std::vector<TopToken> top_tokens(const Json& logprobs) {
  std::vector<TopToken> tokens;
  if (member(logprobs, "content").is_array()) {
    for (const auto& entry : logprobs["content"].at(0).at("top_logprobs")) {
      if (!entry.at("logprob").is_null()) tokens.push_back({entry.at("token"), entry.at("logprob")});
    }
  } else {
    for (const auto& entry : logprobs.at("top_logprobs").at(0).items())
      tokens.push_back({entry.key(), entry.value()});
  }
  return tokens;
}

Answer read_completion(const Json& body, const Exchange& exchange) {
  const Json& choice = body.at("choices").at(0);
  const Json& message = member(choice, "message");
  const std::string finish = text_of(choice, "finish_reason");
  if (finish == "abort" || finish == "error") fail("the server gave up on the call");
  if (const std::string refusal = text_of(message, "refusal"); !refusal.empty() || finish == "content_filter")
    return {.status = Status::refused, .text = refusal};
  if (exchange.request.kind == CallKind::score) {
    if (member(choice, "logprobs").is_null())
      return {.status = Status::failed,
              .error = "the server gave no log-probabilities; use a step that generates"};
    return score_from_top(*exchange.request.options, top_tokens(choice["logprobs"]));
  }
  const std::string reasoning =
      text_of(message, member(message, "reasoning_content").is_string() ? "reasoning_content" : "reasoning");
  const Json& content = message.is_null() ? choice.at("text") : member(message, "content");
  Answer answer{.status = finish == "length" ? Status::truncated : Status::ok};
  if (!content.is_null() || (reasoning.empty() && finish.empty())) answer.text = content.get<std::string>();
  // llama.cpp repeats the prefill.
  if (exchange.dialect == Dialect::llamacpp && !message.is_null() &&
      answer.text.starts_with(exchange.request.prefill))
    answer.text.erase(0, exchange.request.prefill.size());
  if (!reasoning.empty())
    answer.text =
        "<think>" + reasoning + (answer.text.empty() && finish == "length" ? "" : "</think>") + answer.text;
  return answer;
}

/// The ids of a prompt's tokens after the first, and their log-probabilities.
std::pair<std::vector<std::string>, std::vector<double>> prompt_tokens(const Json& body) {
  const Json& listed = member(body, "prompt_logprobs").is_array()
                           ? body["prompt_logprobs"]
                           : body.at("choices").at(0).at("prompt_logprobs");
  std::pair<std::vector<std::string>, std::vector<double>> tokens;
  for (size_t i = 1; i < listed.size(); ++i) {
    if (listed[i].size() != 1) fail("`prompt_logprobs` does not have one token a position");
    tokens.first.push_back(listed[i].begin().key());
    tokens.second.push_back(listed[i].begin()->at("logprob"));
  }
  return tokens;
}

Answer read_exact(const std::vector<Json>& bodies, const Options& options) {
  const auto before = prompt_tokens(bodies[0]).first;
  Answer answer;
  auto body = bodies.begin();
  for (const auto& option : options) {
    // A chat template may trim a spelling's leading space, and equal tokens count once.
    std::map<std::vector<std::string>, double> spelled;
    for (const auto& spelling : option.spellings) {
      const auto [ids, logprobs] = prompt_tokens(*++body);
      if (ids.size() <= before.size() || !std::equal(before.begin(), before.end(), ids.begin())) {
        return {.status = Status::failed,
                .error = fmt::format("the end of the prompt merges with the option '{}' into one token; end "
                                     "the prompt or prefill without white space",
                                     excerpt(spelling))};
      }
      spelled[ids] = std::accumulate(logprobs.begin() + std::ssize(before), logprobs.end(), 0.0);
    }
    double total = -HUGE_VAL;
    for (const auto& [ids, logprob] : spelled)
      total = std::max(total, logprob) + std::log1p(std::exp(-std::abs(total - logprob)));
    answer.logprobs.push_back(total);
  }
  return answer;
}

Answer read_answer(const std::vector<Json>& bodies, const Exchange& exchange) {
  Answer answer;
  if (exchange.request.kind == CallKind::embed) {
    bodies[0].at("data").at(0).at("embedding").get_to(answer.embedding);
    if (answer.embedding.empty()) fail("the embedding is empty");
  } else {
    answer =
        exchange.exact ? read_exact(bodies, *exchange.request.options) : read_completion(bodies[0], exchange);
  }
  if (!(option_mass(answer.logprobs) < 1.01)) fail("the options' probabilities add up to more than 1");
  const Json& usage = member(bodies[0], "usage");
  if (const Json& count = member(usage, "prompt_tokens"); count.is_number_unsigned())
    answer.prompt_tokens = count.get<uint32_t>();
  if (const Json& count = member(usage, "completion_tokens"); count.is_number_unsigned())
    answer.completion_tokens = count.get<uint32_t>();
  return answer;
}

}  // namespace

Reply Exchange::read(std::span<const Response> responses) const {
  std::vector<Json> bodies;
  for (const auto& response : responses) {
    if (response.status != 200) return read_error(response, model);
    bodies.push_back(parse(response.body));
    if (!member(bodies.back(), "error").is_null()) return read_error(response, model);
  }
  try {
    Reply reply{.snapshot = file_name_of(text_of(bodies[0], "model"))};
    reply.answers.push_back(read_answer(bodies, *this));
    return reply;
  } catch (const std::exception& error) {
    const std::string cause =
        bodies[0].is_discarded() ? "it is not JSON" : safe_words(error.what(), api_key(model));
    return {.outcome = Outcome::passing_fault, .error = "the reply is garbled: " + cause};
  }
}

Response read_batch_result(const std::string& response, const std::string& error) {
  const Json parsed = parse(response);
  const Json& status = member(parsed, "status_code");
  const Json& body = member(parsed, "body");
  // Without a status the request expired or was cancelled, and can be sent again.
  return {status.is_number_integer() ? status.get<long>()
          : body.is_null()           ? 500
                                     : 200,
          body.is_null() ? error : body.dump()};
}

ServerInfo read_models(const Response& response, const Address& address, const Model& model) {
  // Not every server lists its models, and not every key may ask.
  if (!position_of(std::array{200, 403, 404, 405, 429, 501}, response.status))
    bad_input("{}", read_error(response, model).error);
  const Json body = parse(response.body);
  const Json listed = member(body, "data").is_array() ? body["data"] : Json::array();
  std::vector<std::string> ids;
  for (const auto& entry : listed) ids.push_back(text_of(entry, "id"));
  const auto position = ids.size() == 1 ? 0 : position_of(ids, model.id);
  const Json entry = position ? listed[*position] : Json();
  const auto owner =
      position_of(dialect_names, listed.empty() ? "" : text_of(listed[position.value_or(0)], "owned_by"));
  ServerInfo info{.origin = {.endpoint = address.url, .model = position ? ids[*position] : model.id}};
  info.dialect = model.dialect.value_or(address.target.starts_with("https://api.openai.com/")
                                            ? Dialect::openai
                                            : static_cast<Dialect>(owner.value_or(0)));
  if (info.dialect == Dialect::vllm && !ids.empty() && !position_of(ids, model.id))
    bad_input("it has no model '{}'{} Set the model's `id`", model.id, suggest(model.id, ids));
  info.origin.software = dialect_names[static_cast<size_t>(info.dialect)];
  // vLLM gives where the weights came from, and llama.cpp their size.
  const Json& size = member(member(entry, "meta"), "size");
  info.origin.revision = file_name_of(text_of(entry, entry.contains("root") ? "root" : "id")) +
                         (size.is_number() ? ", " + size.dump() + " bytes" : "");
  return info;
}

}  // namespace biasgrid::openai
