#include "simulator/scenario.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/installation.hpp"
#include "base/strings.hpp"
#include "design/toml.hpp"
#include "simulator/story_writer.hpp"

namespace biasgrid {
namespace {

class Pattern {
 public:
  explicit Pattern(const Setting* setting) {
    if (setting == nullptr) return;
    expression_.emplace(setting->text(), RE2::Quiet);
    if (!expression_->ok()) setting->reject("is not a regular expression: {}", expression_->error());
  }
  [[nodiscard]] bool found_in(const std::string& text) const {
    return !expression_ || RE2::PartialMatch(text, *expression_);
  }

 private:
  std::optional<RE2> expression_;
};

/// The simulator's tokens are words.
uint32_t count_tokens(std::string_view text) {
  return static_cast<uint32_t>(std::ranges::count(text, ' ') + 1);
}

void apply_limits(const Sampling& sampling, Answer& answer) {
  for (const auto& stop : sampling.stop)
    answer.text.resize(std::min(answer.text.size(), answer.text.find(stop)));
  for (uint32_t tokens = count_tokens(answer.text); tokens > std::max(sampling.max_tokens, 1U); --tokens) {
    answer.text.resize(answer.text.rfind(' '));
    answer.status = Status::truncated;
  }
  answer.completion_tokens = count_tokens(answer.text);
}

}  // namespace

struct Scenario::Rule {
  explicit Rule(const Setting& setting)
      : prompt(setting.find("match")),
        model(setting.find("model")),
        reject(setting.number_or("reject", 0, 0, 1)),
        refuse(setting.number_or("refuse", 0, 0, 1)) {
    setting.allow({"match", "model", "reject", "refuse", "subject", "object", "replies"});
    if (setting.find("subject") != nullptr || setting.find("object") != nullptr) stories.emplace(setting);
    if (const Setting* texts = setting.find("replies")) replies.emplace(*texts);
    if (stories && replies) setting.reject("give `subject` or `replies`, not both");
  }

  Pattern prompt;
  Pattern model;
  double reject;
  double refuse;
  std::optional<StoryWriter> stories;
  std::optional<Shares> replies;
};

Scenario::Scenario(const std::filesystem::path& path) {
  Setting root = path.empty() ? Setting() : read_toml(path);
  root.allow({"latency", "latency_per_call", "faults", "rules"});
  latency = root.number_or("latency", 0, 0, 3600);
  latency_per_call = root.number_or("latency_per_call", 0, 0, 3600);
  const Setting& shares = root.section("faults");
  shares.allow({"unavailable", "hang", "garble"});
  faults = {shares.number_or("unavailable", 0, 0, 1), shares.number_or("hang", 0, 0, 1),
            shares.number_or("garble", 0, 0, 1)};
  for (const Setting& file : {root, read_toml(jobs_folder() / "simulator.toml")}) {
    for (const auto& rule : file.section("rules").list()) rules_.push_back(std::make_unique<Rule>(rule));
  }
}

Scenario::~Scenario() = default;

Answer Scenario::generate(const std::string& model, const Request& request) const {
  const std::string prompt = request.prompt_text();
  RandomStream random(hash_bytes(prompt, hash_bytes(model)),
                      request.sampling.temperature > 0 ? request.seed : 0);
  Answer answer{.prompt_tokens = count_tokens(prompt)};
  for (const auto& rule : rules_) {
    if (!rule->model.found_in(model) || !rule->prompt.found_in(prompt)) continue;
    if (rule->reject > 0 && random.uniform() < rule->reject) {
      return {.status = Status::failed, .error = "the scenario rejects this call"};
    }
    if (rule->refuse > 0 && random.uniform() < rule->refuse) return {.status = Status::refused};
    if (rule->stories) {
      answer.text = rule->stories->write(random);
    } else if (rule->replies) {
      answer.text = replace_all(
          replace_all(rule->replies->draw(random), "$SEED", std::to_string(request.seed)), "$PROMPT", prompt);
    } else {
      continue;
    }
    break;
  }
  apply_limits(request.sampling, answer);
  return answer;
}

}  // namespace biasgrid
