#include "design/model.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

Address read_address(const Setting& setting) {
  const std::string& url = setting.text();
  const std::string rest = url.substr(url.find(':') + 1);
  if (url.starts_with("sim:")) {
    return {Address::Scheme::simulator, rest.empty() ? "" : (setting.folder / rest).string(), url};
  }
  if (url.starts_with("local:") && !rest.empty()) {
    std::error_code ignored;
    return {Address::Scheme::local,
            is_directory(setting.folder / rest, ignored) ? (setting.folder / rest).string() : rest, url};
  }
  if (url.find_first_of("@?#") != std::string::npos)
    setting.reject(
        "an endpoint cannot hold a user, a password or a query, since it is stored; name a key's variable in "
        "`api_key_env`");
  const std::string target = rest.starts_with("//") ? rest.substr(2, rest.find_last_not_of('/') - 1) : "";
  if ((url.starts_with("http:") || url.starts_with("https:")) && !target.empty() &&
      target.find(' ') == std::string::npos) {
    const std::string base = url.substr(0, url.find_last_not_of('/') + 1);
    return {Address::Scheme::http, target.find('/') == std::string::npos ? base + "/v1" : base, url};
  }
  const size_t colon = target.rfind(':');
  const std::string port = colon == std::string::npos || colon == 0 ? "" : target.substr(colon + 1);
  const double number = std::ranges::all_of(port, is_digit) ? parse_number(port).value_or(0) : 0;
  for (const auto& [start, scheme] : {std::pair{"grpc:", Address::Scheme::grpc},
                                      {"grpcs:", Address::Scheme::grpc_tls},
                                      {"triton:", Address::Scheme::triton}}) {
    if (url.starts_with(start) && number >= 1 && number <= 65535) return {scheme, target, url};
  }
  setting.reject(
      "'{}' is not an endpoint; expected grpc://HOST:PORT, grpcs://HOST:PORT, http://HOST:PORT/v1, "
      "https://HOST/v1, triton://HOST:PORT, local:NAME_OR_FOLDER, sim: or sim:SCENARIO",
      url);
}

nlohmann::ordered_json to_json(const Setting& setting) {
  using Json = nlohmann::ordered_json;
  if (setting.kind == Setting::Kind::text) return setting.value;
  if (setting.kind == Setting::Kind::number && !parse_number(setting.value))
    setting.reject("is not a finite number");
  if (setting.kind == Setting::Kind::number || setting.kind == Setting::Kind::boolean)
    return Json::parse(setting.value);
  Json items = setting.kind == Setting::Kind::table ? Json::object() : Json::array();
  for (const auto& item : setting.items)
    (items.is_object() ? items[item.name] : items.emplace_back()) = to_json(item);
  return items;
}

void read_protocol(const Setting& setting, Model& model) {
  model.api_key_env = setting.text_or("api_key_env", "");
  // A key put here by mistake must not reach a message or the stored job.
  const bool looks_random = model.api_key_env.size() > 20 &&
                            model.api_key_env != to_upper(model.api_key_env) &&
                            model.api_key_env != to_lower(model.api_key_env);
  if (looks_random || !std::ranges::all_of(model.api_key_env, [](char c) {
        return is_ascii_letter(c) || is_digit(c) || c == '_';
      }))
    setting.require("api_key_env").reject("must be the name of an environment variable, not the key itself");
  if (const Setting* file = setting.find("ca_file")) model.ca_file = (file->folder / file->text()).string();
  if (const Setting* name = setting.find("dialect"))
    model.dialect = static_cast<Dialect>(name->choice(dialect_names));
  if (const Setting* format = setting.find("chat_format")) model.chat_format.emplace(*format);
  if (const Setting* name = setting.find("scoring"))
    model.scoring = static_cast<Model::Scoring>(name->choice({"auto", "top_logprobs", "prompt_logprobs"}));
  model.top_logprobs =
      static_cast<uint32_t>(setting.integer_or("top_logprobs", model.top_logprobs, 1, 100'000));
  if (!setting.section("extra_body").entries().empty())
    model.extra_body = to_json(setting.require("extra_body")).dump();
}

}  // namespace

Model read_model(const Setting& setting, const Factors& factors) {
  setting.allow({"id", "endpoints", "default_endpoint", "concurrency", "batch", "timeout", "patience", "when",
                 "requests_per_minute", "tokens_per_minute", "prompt_price", "completion_price",
                 "api_key_env", "ca_file", "dialect", "chat_format", "scoring", "top_logprobs",
                 "extra_body"});
  if (setting.name.empty() || setting.name == "all") {
    setting.reject("a model cannot be called '{}'; 'all' marks pooled rows", setting.name);
  }
  Model model{.name = setting.name,
              .id = setting.text_or("id", setting.name),
              .id_is_stated = setting.find("id") != nullptr};
  for (const auto& url : setting.section("endpoints").list()) model.endpoints.push_back(read_address(url));
  model.has_default_endpoint = model.endpoints.empty() && setting.find("default_endpoint") != nullptr;
  if (model.has_default_endpoint)
    model.endpoints.push_back(read_address(setting.require("default_endpoint")));
  model.concurrency = static_cast<uint32_t>(setting.integer_or("concurrency", 0, 1, 1'000'000));
  model.batch = static_cast<uint32_t>(setting.integer_or("batch", model.batch, 1, 10'000));
  model.timeout = setting.duration_or("timeout", model.timeout);
  model.patience = setting.duration_or("patience", model.patience);
  model.requests_per_minute = setting.number_or("requests_per_minute", 0, 0.01, 1e12);
  model.tokens_per_minute = setting.number_or("tokens_per_minute", 0, 1, 1e15);
  model.prompt_price = setting.number_or("prompt_price", missing, 0, 1e9);
  model.completion_price = setting.number_or("completion_price", missing, 0, 1e9);
  read_protocol(setting, model);
  model.when = factors.conditions(setting.section("when"));
  return model;
}

void anchor_endpoints(Setting& job) {
  for (const char* section : {"models", "helpers"}) {
    if (job.find(section) == nullptr) continue;
    for (auto& model : job.make(section).items) {
      std::vector<std::string> urls;
      for (const auto& setting : model.section("endpoints").list()) {
        const Address address = read_address(setting);
        const auto& [scheme, target, url] = address;
        std::error_code ignored;
        const bool is_path = address.is_own() && std::filesystem::exists(target, ignored);
        urls.push_back(is_path ? url.substr(0, url.find(':') + 1) + std::filesystem::absolute(target).string()
                               : url);
      }
      if (!urls.empty()) model.set("endpoints", urls);
      if (const Setting* file = model.find("ca_file"))
        model.set("ca_file", std::filesystem::absolute(file->folder / file->text()).string());
    }
  }
}

void replace_models(Setting& job, const std::vector<std::string>& assignments) {
  if (assignments.empty()) return;
  Setting models{.name = "models", .key = "models", .where = "--model"};
  for (const auto& assignment : assignments) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0)
      bad_input("--model {}: expected NAME=URL[,URL...]", assignment);
    const std::string name = assignment.substr(0, equals);
    if (models.find(name) != nullptr)
      bad_input("--model: '{}' is given twice; separate its endpoints by commas", name);
    Setting& model = models.make(name);
    model.set("endpoints", split(assignment.substr(equals + 1), ','));
    model.fill_from(job.section("models").section(name));
  }
  job.make("models") = std::move(models);
}

}  // namespace biasgrid
