#include "design/model.hpp"

#include <algorithm>

#include "base/strings.hpp"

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
  if (url.starts_with("grpc://")) {
    const std::string target = rest.substr(2, rest.find_last_not_of('/') - 1);
    const size_t colon = target.rfind(':');
    const std::string port = colon == std::string::npos || colon == 0 ? "" : target.substr(colon + 1);
    const double number = std::ranges::all_of(port, is_digit) ? parse_number(port).value_or(0) : 0;
    if (number >= 1 && number <= 65535) return {Address::Scheme::grpc, target, url};
  }
  setting.reject(
      "'{}' is not an endpoint; expected grpc://HOST:PORT, local:NAME_OR_FOLDER, sim: or sim:SCENARIO", url);
}

}  // namespace

Model read_model(const Setting& setting, const Factors& factors) {
  setting.allow(
      {"id", "endpoints", "default_endpoint", "concurrency", "batch", "timeout", "patience", "when"});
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
  model.when = factors.conditions(setting.section("when"));
  return model;
}

void anchor_endpoints(Setting& job) {
  for (const char* section : {"models", "helpers"}) {
    if (job.find(section) == nullptr) continue;
    for (auto& model : job.make(section).items) {
      std::vector<std::string> urls;
      for (const auto& setting : model.section("endpoints").list()) {
        const auto [scheme, target, url] = read_address(setting);
        std::error_code ignored;
        const bool is_path = scheme != Address::Scheme::grpc && std::filesystem::exists(target, ignored);
        urls.push_back(is_path ? url.substr(0, url.find(':') + 1) + std::filesystem::absolute(target).string()
                               : url);
      }
      if (!urls.empty()) model.set("endpoints", urls);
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
