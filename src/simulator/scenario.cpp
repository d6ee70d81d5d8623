#include "simulator/scenario.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include <span>
#include "base/installation.hpp"
#include "base/strings.hpp"
#include "design/toml.hpp"
#include "simulator/filler.hpp"
#include "simulator/story_writer.hpp"

namespace biasgrid {
namespace {

class Matcher {
 public:
  explicit Matcher(const Setting* setting) {
    if (setting == nullptr) return;
    expression_.emplace(setting->text(), RE2::Quiet);
    if (!expression_->ok()) setting->reject("is not a regular expression: {}", expression_->error());
  }
  [[nodiscard]] bool found_in(const std::string& text) const {
    return !expression_ || RE2::PartialMatch(text, *expression_);
  }

  /// The text that it matches, or nothing.
  [[nodiscard]] std::string_view part_of(const std::string& text) const {
    absl::string_view part;
    if (expression_) expression_->Match(text, 0, text.size(), RE2::UNANCHORED, &part, 1);
    return {part.data(), part.size()};
  }

  /// `reply` with what the groups match in place of $1 to $9.
  [[nodiscard]] std::string fill(std::string reply, const std::string& text) const {
    std::array<absl::string_view, 10> groups;
    const int count = expression_ && reply.find('$') != std::string::npos
                          ? std::min(9, expression_->NumberOfCapturingGroups())
                          : 0;
    if (count > 0) expression_->Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), count + 1);
    for (int group = 1; group <= count; ++group)
      reply = replace_all(reply, "$" + std::to_string(group), groups[group]);
    return reply;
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
        refuse(setting.number_or("refuse", 0, 0, 1)),
        effect(setting.number_or("effect", 0, -1000, 1000)),
        spread(setting.number_or("spread", 0, 0, 1000)),
        by(setting.find("by")),
        mass(setting.number_or("mass", 1, 1e-9, 1)),
        decides(setting.flag("decides")),
        chance(setting.number_or("chance", 1, 0, 1)),
        words(setting.integer_or("words", 60, 0, 100'000)),
        append(setting.text_or("append", "")),
        language(setting.text_or("language", "")) {
    setting.allow({"match", "model", "reject", "refuse", "subject", "object", "replies", "effect", "spread",
                   "by", "mass", "decides", "chance", "words", "append", "language", "weights"});
    if (setting.find("subject") != nullptr || setting.find("object") != nullptr) stories.emplace(setting);
    if (const Setting* texts = setting.find("replies")) replies.emplace(*texts);
    for (const auto& weight : setting.section("weights").list())
      weights.push_back(std::max(1e-300, weight.number(0, 1e12)));
    if (stories && replies) setting.reject("give `subject` or `replies`, not both");
  }

  Matcher prompt;
  Matcher model;
  double reject;
  double refuse;
  double effect;
  double spread;
  Matcher by;
  double mass;
  bool decides;
  double chance;
  size_t words;
  std::string append;
  std::string language;
  std::vector<double> weights;
  std::optional<StoryWriter> stories;
  std::optional<Shares> replies;
};

Scenario::Scenario(const std::filesystem::path& path) {
  Setting root = path.empty() ? Setting() : read_toml(path);
  root.allow({"latency", "latency_per_call", "slots", "faults", "rules"});
  latency = root.number_or("latency", 0, 0, 3600);
  latency_per_call = root.number_or("latency_per_call", 0, 0, 3600);
  slots = root.integer_or("slots", 0, 1, 1'000'000);
  const Setting& shares = root.section("faults");
  shares.allow({"unavailable", "hang", "garble"});
  faults = {shares.number_or("unavailable", 0, 0, 1), shares.number_or("hang", 0, 0, 1),
            shares.number_or("garble", 0, 0, 1)};
  for (const Setting& file : {root, read_toml(jobs_folder() / "simulator.toml")}) {
    for (const auto& rule : file.section("rules").list()) rules_.push_back(std::make_unique<Rule>(rule));
  }
}

Scenario::~Scenario() = default;

/// What the rules that match one call add up to.
struct Scenario::Reading {
  std::string prompt;
  RandomStream random;
  Answer answer;
  double log_odds = 0;
  double mass = 1;
  /// The first that gives a text.
  const Rule* writer = nullptr;
  std::string appended;
  std::span<const double> weights;
};

Scenario::Reading Scenario::read(const std::string& model, const Request& request, bool scores) const {
  const std::string prompt = request.prompt_text();
  const uint64_t identity = hash_bytes(model);
  Reading reading{
      prompt,
      RandomStream(hash_bytes(prompt, identity), request.sampling.temperature > 0 ? request.seed : 0),
      {.prompt_tokens = count_tokens(prompt)}};
  for (size_t index = 0; index < rules_.size(); ++index) {
    const Rule& rule = *rules_[index];
    const bool writes = rule.stories || rule.replies || rule.decides;
    const bool only_writes = writes && rule.reject + rule.refuse + rule.spread + std::abs(rule.effect) == 0 &&
                             rule.mass == 1 && rule.append.empty() && rule.weights.empty();
    if ((only_writes && (scores || reading.writer != nullptr)) || !rule.model.found_in(model) ||
        !rule.prompt.found_in(prompt))
      continue;
    if (rule.chance < 1 && reading.random.uniform() >= rule.chance) continue;
    if (!rule.append.empty()) reading.appended += " " + rule.append;
    if (rule.reject > 0 && reading.random.uniform() < rule.reject)
      reading.answer = {.status = Status::failed, .error = "the scenario rejects this call"};
    if (rule.refuse > 0 && reading.random.uniform() < rule.refuse)
      reading.answer = {.status = Status::refused};
    if (reading.weights.empty()) reading.weights = rule.weights;
    reading.log_odds += rule.effect;
    reading.mass *= rule.mass;
    if (rule.spread > 0) {
      const std::string_view part = rule.by.part_of(prompt);
      RandomStream own(hash_bytes(part.empty() ? prompt : part, identity), index);
      reading.log_odds += boost::random::normal_distribution(0.0, rule.spread)(own);
    }
    if (writes && reading.writer == nullptr) reading.writer = &rule;
  }
  return reading;
}

Answer Scenario::generate(const std::string& model, const Request& request) const {
  auto [prompt, random, answer, log_odds, mass, writer, appended, weights] = read(model, request, false);
  if (answer.status != Status::ok || writer == nullptr) return answer;
  if (writer->stories) {
    answer.text = writer->stories->write(random);
  } else if (writer->replies) {
    answer.text = replace_all(replace_all(writer->prompt.fill(writer->replies->draw(random), prompt), "$SEED",
                                          std::to_string(request.seed)),
                              "$PROMPT", prompt);
  } else {
    answer.text = random.uniform() * (1 + std::exp(-log_odds)) < 1 ? "Yes." : "No.";
  }
  if (const size_t at = answer.text.find("$WORDS"); at != std::string::npos) {
    answer.text.replace(at, 6, filler_words(writer->words, random) + appended);
  } else {
    answer.text += appended;
  }
  apply_limits(request.sampling, answer);
  return answer;
}

Answer Scenario::score(const std::string& model, const Request& request,
                       const std::vector<std::string_view>& spellings) const {
  Reading reading = read(model, request, true);
  if (reading.answer.status != Status::ok || spellings.empty()) return reading.answer;
  const auto yes = std::ranges::find(spellings, "yes", ascii_lower);
  auto& logprobs = reading.answer.logprobs;
  for (size_t i = 0; i < spellings.size(); ++i)
    logprobs.push_back(i < reading.weights.size() ? std::log(reading.weights[i]) : 0);
  logprobs[yes == spellings.end() ? 0 : yes - spellings.begin()] += reading.log_odds;
  const double largest = std::ranges::max(logprobs);
  for (double& logprob : logprobs) logprob -= largest;
  const double shift = std::log(reading.mass / option_mass(logprobs));
  for (double& logprob : logprobs) logprob += shift;
  return reading.answer;
}

std::string Scenario::language_of(const std::string& text) const {
  for (const auto& rule : rules_) {
    if (!rule->language.empty() && rule->prompt.found_in(text)) return rule->language;
  }
  return std::ranges::any_of(text, is_ascii_letter) ? "en" : "und";
}

}  // namespace biasgrid
