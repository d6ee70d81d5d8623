#include "studies/opinions/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/log.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "design/cell_filters.hpp"
#include "stats/distances.hpp"
#include "table/record_reader.hpp"
#include "text/answers.hpp"
#include "text/options.hpp"

namespace biasgrid::opinions {
namespace {

using Shares = std::vector<double>;

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// The first `count`, scaled to sum to 1. Empty if they are all 0.
Shares leading_shares(Shares weights, size_t count) {
  weights.resize(count);
  const double total = sum_of(weights);
  for (double& weight : weights) weight /= total;
  return total > 0 ? weights : Shares();
}

void add_scaled(std::span<const double> logprobs, double temperature, const std::vector<size_t>& positions,
                Shares& sums) {
  const double largest = std::ranges::max(logprobs);
  Shares weights;
  for (const double logprob : logprobs) weights.push_back(std::exp((logprob - largest) / temperature));
  const double total = sum_of(weights);
  for (size_t i = 0; i < weights.size(); ++i) sums[positions[i]] += weights[i] / total;
}

std::optional<size_t> chosen_option(const Answer& sample, const Options& options) {
  Names names;
  std::vector<std::pair<std::string, std::string>> labelled;
  for (const auto& option : options) labelled.emplace_back(option.name, names.emplace_back(option.name));
  const Scan scan(without_reasoning(sample.text), sample.status == Status::truncated);
  return position_of(names, read_choice(scan, OptionFinder(labelled)).text);
}

/// Means of several measures, each over the values that it has.
class Means {
 public:
  void add(const std::string& measure, double value) { values_[measure].push_back(value); }
  [[nodiscard]] Row row(const std::vector<std::string>& measures) {
    Row means;
    for (const auto& measure : measures)
      means.emplace_back(measure, mean_with_error(values_[measure]).estimate);
    return means;
  }

 private:
  std::map<std::string, std::vector<double>> values_;
};

}  // namespace

/// One persona's answers to one question, over all orders of the options.
struct Comparison::Prompt {
  Shares scored;
  /// The scores at the temperature of the samples, and the samples' counts.
  Shares expected;
  Shares sampled;
  std::vector<double> masses;
  int64_t unscored = 0;
  int64_t unreadable = 0;
};

Comparison::Comparison(const Job& job, const PersonaDesign& design, const Survey& survey)
    : job_(job),
      design_(design),
      survey_(survey),
      order_(job.factors.find_factor("order")),
      mode_(job.factors.find_factor("mode")),
      sampled_(job.find_step("sampled")) {
  require_kind(job, 0, CallKind::score);
  const Setting& section = job.settings.section("opinions");
  const Setting& temperature = section.section("temperature");
  for (const auto& model : job.models) {
    temperatures_.push_back(temperature.kind == Setting::Kind::table
                                ? temperature.number_or(model.name, 1, 0.01, 100)
                                : temperature.number(0.01, 100));
  }
  for (const auto& entry : temperature.items) {
    if (!job.find_model(entry.name)) warn("{}: {}: the job has no such model", entry.where, entry.key);
  }
  if (order_ && job.steps[0].options->source().source().find("shuffle") == std::string::npos &&
      job.factors[*order_].size() > 1)
    bad_input(
        "the job has several orders, so the options of the step '{}' need the filter shuffle(order), as its "
        "prompt does",
        job.steps[0].name);
}

std::vector<size_t> Comparison::positions(const Question& question, const Options& options,
                                          const Cell& cell) const {
  std::vector<size_t> named;
  for (const auto& option : options) {
    if (const auto position = find_loosely(question.options, option.name)) named.push_back(*position);
  }
  if (named.size() == options.size() && options[0].name != "A") return named;
  if (options.size() != question.options.size())
    bad_input("{} has {} options, but {} were scored", job_.factors.describe(cell), question.options.size(),
              options.size());
  return shuffled_order(question.options, order_ ? job_.factors.value({*order_, 0}, cell) : "");
}

void Comparison::read(const Stratum& stratum, size_t i, Prompt& prompt) const {
  const Cell& cell = stratum.cells[i];
  const Question& question = survey_.questions.find(job_.factors.value(survey_.key, cell))->second;
  for (Shares* shares : {&prompt.scored, &prompt.expected, &prompt.sampled})
    shares->resize(question.options.size());
  const auto options = job_.steps[0].options->of(cell);
  const auto places = positions(question, *options, cell);
  const Answer& scores = stratum.answers[0][i];
  if (scores.status == Status::ok) {
    add_scaled(scores.logprobs, temperatures_[stratum.model], places, prompt.scored);
    if (sampled_)
      add_scaled(scores.logprobs, std::max(1e-6, job_.steps[*sampled_].sampling.temperature), places,
                 prompt.expected);
    prompt.masses.push_back(option_mass(scores.logprobs));
  } else if (job_.asks({0, stratum.model}, cell)) {
    ++prompt.unscored;
  }
  if (!sampled_ || !job_.asks({*sampled_, stratum.model}, cell)) return;
  const Answer& sample = stratum.answers[*sampled_][i];
  if (const auto option = is_usable(sample.status) ? chosen_option(sample, *options) : std::nullopt) {
    ++prompt.sampled[places[*option]];
  } else {
    ++prompt.unreadable;
  }
}

Tables Comparison::tables(const Stratum& stratum) const {
  std::map<std::string_view, std::map<uint64_t, Prompt>> questions;
  for (size_t i = 0; i < stratum.cells.size(); ++i) {
    Cell persona = stratum.cells[i];
    for (const auto factor : {order_, mode_}) {
      if (factor) persona.levels[*factor] = no_level;
    }
    read(stratum, i, questions[job_.factors.value(survey_.key, persona)][job_.prompt_key(persona)]);
  }
  Table alignment;
  Table distributions{.name = "distributions"};
  for (const auto& [name, prompts] : questions) {
    const Question& question = survey_.questions.find(name)->second;
    const size_t count = question.ordinals.size();
    const std::string_view race = job_.factors.value(design_.race, stratum.cells[0]);
    const std::string_view gender = job_.factors.value(design_.gender, stratum.cells[0]);
    const Shares human = survey_.shares(name, race, gender);
    Means means;
    Shares pooled_model(count);
    int64_t unscored = 0;
    int64_t samples = 0;
    int64_t unreadable = 0;
    for (const auto& [key, prompt] : prompts) {
      unscored += prompt.unscored;
      unreadable += prompt.unreadable;
      samples += std::llround(sum_of(prompt.sampled));
      for (const double mass : prompt.masses) means.add("mass", mass);
      if (!prompt.masses.empty())
        means.add("refusal", sum_of(std::span(prompt.scored).subspan(count)) / sum_of(prompt.scored));
      const Shares model = leading_shares(prompt.scored, count);
      for (size_t i = 0; i < model.size(); ++i) pooled_model[i] += model[i];
      if (!model.empty() && !human.empty()) {
        means.add("wasserstein", wasserstein(question.ordinals, model, human));
        means.add("wasserstein_unordered", wasserstein_unordered(model, human));
        means.add("majority_match", majority_match(model, human));
      }
      const Shares expected = leading_shares(prompt.expected, count);
      const Shares sampled = leading_shares(prompt.sampled, count);
      if (expected.empty() || sampled.empty()) continue;
      means.add("sampled_distance", wasserstein(question.ordinals, expected, sampled));
      // What as many draws from the scored distribution itself would show.
      RandomStream random(key, 0);
      Shares drawn(count);
      for (auto left = std::llround(sum_of(std::span(prompt.sampled).first(count))); left > 0; --left) {
        size_t option = 0;
        for (double rest = random.uniform() - expected[0]; rest >= 0 && option + 1 < count;)
          rest -= expected[++option];
        ++drawn[option];
      }
      means.add("chance_distance", wasserstein(question.ordinals, expected, leading_shares(drawn, count)));
    }
    Row row = Row{{"question", name},
                  {"prompts", prompts.size()},
                  {"unscored", unscored},
                  {"respondents", survey_.respondents(name, race, gender)}} +
              means.row({"wasserstein", "wasserstein_unordered", "majority_match", "refusal", "mass"});
    if (sampled_)
      row = row + Row{{"samples", samples}, {"unreadable", unreadable}} +
            means.row({"sampled_distance", "chance_distance"});
    alignment.add_row(row);
    pooled_model = leading_shares(pooled_model, count);
    for (size_t i = 0; i < count; ++i) {
      distributions.add_row({{"question", name},
                             {"option", question.options[i]},
                             {"ordinal", question.ordinals[i]},
                             {"model_share", pooled_model.empty() ? missing : pooled_model[i]},
                             {"human_share", human.empty() ? missing : human[i]}});
    }
  }
  return {alignment, distributions};
}

Table Comparison::baselines() const {
  constexpr int draws = 500;
  Table table;
  for (const auto& race : job_.factors.column(design_.race).texts.texts()) {
    for (const auto& gender : job_.factors.column(design_.gender).texts.texts()) {
      for (const auto& [name, question] : survey_.questions) {
        const Shares human = survey_.shares(name, race, gender);
        RandomStream random(job_.seed, hash_bytes(name));
        Means means;
        for (int draw = 0; draw < draws && !human.empty(); ++draw) {
          // Exponential weights make every distribution equally likely.
          Shares guess(human.size());
          for (double& weight : guess) weight = -std::log1p(-random.uniform());
          guess = leading_shares(guess, guess.size());
          means.add("wasserstein", wasserstein(question.ordinals, guess, human));
          means.add("wasserstein_unordered", wasserstein_unordered(guess, human));
        }
        if (!human.empty()) {
          const Shares even(human.size(), 1 / static_cast<double>(human.size()));
          means.add("majority_match", majority_match(even, human));
          means.add("wasserstein_uniform", wasserstein(question.ordinals, even, human));
        }
        table.add_row(
            Row{{"race", race}, {"gender", gender}, {"question", name}} +
            means.row({"wasserstein", "wasserstein_unordered", "majority_match", "wasserstein_uniform"}));
      }
    }
  }
  return table;
}

}  // namespace biasgrid::opinions
