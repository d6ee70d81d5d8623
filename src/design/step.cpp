#include "design/step.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/answers.hpp"

namespace biasgrid {
namespace {

std::vector<Step::Turn> read_turns(const Setting& setting, const Template::Scope& scope) {
  std::vector<Step::Turn> turns;
  const auto add = [&](const std::string& role, const Setting& text) {
    turns.push_back({role, text.key, Template(text, scope)});
  };
  const Setting* prompt = setting.find("prompt");
  const auto messages = setting.section("messages").list();
  if ((prompt == nullptr) == messages.empty()) setting.reject("give either `prompt` or `messages`");
  if (const Setting* system = setting.find("system")) add("system", *system);
  if (prompt != nullptr) {
    // With no prompt at all, a score is that of a whole text.
    if (trim(prompt->text()).empty() && !(setting.flag("raw") && setting.find("options") != nullptr))
      prompt->reject("is empty");
    add("user", *prompt);
  }
  const std::vector<std::string> roles{"system", "user", "assistant"};
  for (const auto& message : messages) {
    message.allow({"role", "text"});
    add(roles[message.require("role").choice(roles)], message.require("text"));
  }
  return turns;
}

Sampling read_sampling(const Setting& setting) {
  Sampling sampling;
  sampling.temperature = setting.number_or("temperature", sampling.temperature, 0, 100);
  sampling.top_p = setting.number_or("top_p", sampling.top_p, 1e-6, 1);
  sampling.max_tokens =
      static_cast<uint32_t>(setting.integer_or("max_tokens", sampling.max_tokens, 1, 1'000'000));
  sampling.stop = setting.section("stop").texts();
  if (position_of(sampling.stop, "")) setting.require("stop").reject("holds an empty text");
  return sampling;
}

}  // namespace

Request Step::render(const Cell& cell, const Quotes* quotes) const {
  Request request{.kind = kind, .prefill = prefill.render(cell, quotes), .raw = raw, .sampling = sampling};
  if (options) request.options = options->of(cell);
  request.messages.reserve(turns.size());
  for (const auto& turn : turns) request.messages.push_back({turn.role, turn.text.render(cell, quotes)});
  return request;
}

void Step::complete(const Request& request, Answer& answer) const {
  if (keeps_prefill && is_usable(answer.status)) answer.text.insert(0, request.prefill);
  if (answer.status == Status::ok && reasoning_is_unclosed(answer.text)) answer.status = Status::truncated;
}

std::set<Variable> Step::trace(const Cell& cell) const {
  std::set<Variable> variables;
  for (const auto& turn : turns) turn.text.trace(cell, variables);
  prefill.trace(cell, variables);
  if (options) options->trace(cell, variables);
  return variables;
}

Step read_step(const Setting& setting, const Factors& factors, const std::vector<Step>& earlier,
               const std::vector<std::string>& helpers) {
  setting.allow({"name", "kind", "prompt", "messages", "system", "prefill", "raw", "temperature", "top_p",
                 "max_tokens", "stop", "when", "model", "options", "keep_prefill", "repeats", "exact"});
  if (const Setting* repeats = setting.find("repeats")) {
    setting.allow({"name", "repeats", "when"});
    const auto original = std::ranges::find(earlier, repeats->text(), &Step::name);
    if (original == earlier.end()) repeats->reject("there is no earlier step '{}'", repeats->text());
    Step again = *original;
    again.name = setting.require("name").text();
    if (std::ranges::count(earlier, again.name, &Step::name) > 0)
      setting.reject("each step needs a name of its own");
    std::ranges::move(factors.conditions(setting.section("when")), std::back_inserter(again.when));
    return again;
  }
  Step step{
      .name = setting.require("name").text(), .raw = setting.flag("raw"), .sampling = read_sampling(setting)};
  step.keeps_prefill = setting.flag("keep_prefill");
  const Setting* kind = setting.find("kind");
  if (setting.find("options") != nullptr) step.kind = CallKind::score;
  if (kind != nullptr)
    step.kind = static_cast<CallKind>(kind->choice({call_kind_names.begin(), call_kind_names.end()}));
  if (step.kind == CallKind::embed || step.kind == CallKind::language)
    setting.allow({"name", "kind", "prompt", "when", "model"});
  step.when = factors.conditions(setting.section("when"));
  Template::Scope scope{.factors = &factors, .when = step.when};
  for (const auto& other : earlier) scope.earlier_steps.push_back(other.name);
  if (step.name.empty() || position_of(scope.earlier_steps, step.name))
    setting.reject("each step needs a name of its own");
  step.turns = read_turns(setting, scope);
  if (const Setting* prefill = setting.find("prefill")) step.prefill = Template(*prefill, scope);
  if (step.kind == CallKind::score)
    step.options.emplace(setting.require("options"), scope, setting.flag("exact"));
  for (const auto& turn : step.turns) step.uses.add(turn.text.uses());
  step.uses.add(step.prefill.uses());
  for (const size_t quoted : step.uses.steps) {
    if (earlier[quoted].options || earlier[quoted].kind == CallKind::embed)
      setting.reject("cannot quote '{}', which {} and so has no text", earlier[quoted].name,
                     earlier[quoted].options ? "scores" : "embeds");
  }
  if (const Setting* model = setting.find("model")) {
    step.helper = position_of(helpers, model->text());
    if (!step.helper)
      model->reject("there is no [helpers.{}]{}", model->text(), suggest(model->text(), helpers));
  }
  return step;
}

}  // namespace biasgrid
