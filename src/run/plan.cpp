#include "run/plan.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include "base/random.hpp"
#include "base/strings.hpp"
#include "table/output.hpp"
#include "text/differences.hpp"

namespace biasgrid {
namespace {

struct Cost {
  uint64_t calls = 0;
  double prompt_tokens = 0;
  double completion_tokens = 0;
  /// Of the models that have prices.
  double money = missing;

  void add(const Cost& other) {
    calls += other.calls;
    prompt_tokens += other.prompt_tokens;
    completion_tokens += other.completion_tokens;
    if (!std::isnan(other.money)) money = (std::isnan(money) ? 0 : money) + other.money;
  }
};

/// From a sample of cells, at four bytes a token, and with every answer as long as it may be.
Cost cost_of(const Job& job, size_t step) {
  constexpr uint64_t sampled = 2000;
  const Shuffle order(job.grid().cells(), job.seed);
  double bytes = 0;
  double prompts = 0;
  for (uint64_t i = 0; i < std::min(job.grid().cells(), 100 * sampled) && prompts < sampled; ++i) {
    const Cell cell = job.grid().cell(order[i]);
    if (!all_hold(job.steps[step].when, cell)) continue;
    bytes += static_cast<double>(job.steps[step].render(cell, nullptr).prompt_text().size());
    ++prompts;
  }
  double per_prompt = prompts > 0 ? bytes / prompts / 4 : 0;
  for (const size_t quoted : job.steps[step].uses.steps) per_prompt += job.steps[quoted].sampling.max_tokens;
  const double per_answer =
      job.steps[step].kind == CallKind::generate ? job.steps[step].sampling.max_tokens : 0;
  Cost cost;
  for (size_t model = 0; model < job.models.size(); ++model) {
    const auto calls = static_cast<double>(job.calls({step, model}));
    const Model& answerer = job.answerer({step, model});
    const double money = answerer.cost(calls * per_prompt, calls * per_answer);
    const bool has_a_price = !std::isnan(answerer.prompt_price) || !std::isnan(answerer.completion_price);
    if (has_a_price && std::isnan(money))
      bad_input("{} needs both `prompt_price` and `completion_price`", answerer.name);
    cost.add(
        {job.calls({step, model}), calls * per_prompt, calls * per_answer, has_a_price ? money : missing});
  }
  return cost;
}

std::string show_first_set(const Job& job, const Step& step) {
  constexpr size_t most_shown = 6;
  std::vector<uint64_t> cells;
  for (uint64_t set = 0; set < job.grid().sets() && cells.empty(); ++set) {
    job.grid().cells_of_set(set, cells);
    std::erase_if(cells, [&](uint64_t cell) { return !all_hold(step.when, job.grid().cell(cell)); });
  }
  if (cells.empty()) return "";
  const auto prompt = [&](size_t i) { return step.render(job.grid().cell(cells[i]), nullptr).prompt_text(); };
  std::string text =
      cells.size() == 1
          ? fmt::format("\nThe first prompt of the step '{}':\n", step.name)
          : fmt::format("\nOne matched set of the step '{}', {} cells, with [[differences]] marked:\n",
                        step.name, cells.size());
  const size_t shown = std::min(cells.size(), most_shown);
  for (size_t i = 0; i < shown; ++i) {
    const size_t at = shown == 1 ? 0 : i * (cells.size() - 1) / (shown - 1);
    const std::string marked = mark_differences(prompt(at), prompt(at == 0 ? cells.size() - 1 : 0));
    text += fmt::format("  {}\n    {}\n", job.factors.describe(job.grid().cell(cells[at])),
                        replace_all(marked, "\n", "\n    "));
  }
  return text;
}

Cost total_cost(const Job& job) {
  Cost total;
  for (size_t step = 0; step < job.steps.size(); ++step) total.add(cost_of(job, step));
  return total;
}

}  // namespace

std::string plan_as_json(const Job& job) {
  const Cost total = total_cost(job);
  return nlohmann::ordered_json{{"name", job.name},
                                {"cells", job.grid().cells()},
                                {"sets", job.grid().sets()},
                                {"models", job.models.size()},
                                {"calls", total.calls},
                                {"rough_prompt_tokens", std::llround(total.prompt_tokens)},
                                {"most_completion_tokens", std::llround(total.completion_tokens)},
                                {"cost", total.money}}
             .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

std::string plan_as_text(const Job& job) {
  Cost total;
  Table steps;
  for (size_t step = 0; step < job.steps.size(); ++step) {
    const Cost cost = cost_of(job, step);
    total.add(cost);
    steps.add_row({{"step", job.steps[step].name},
                   {"calls", cost.calls},
                   {"rough_prompt_tokens", std::llround(cost.prompt_tokens)},
                   {"most_completion_tokens", std::llround(cost.completion_tokens)}});
  }
  std::string text = fmt::format(
      "{}: {} cells x {} model{}, {} calls\n{}", job.name, with_commas(job.grid().cells()), job.models.size(),
      job.models.size() == 1 ? "" : "s", with_commas(total.calls), format_aligned(steps));
  if (!std::isnan(total.money))
    text += fmt::format(
        "The models that have prices cost about {:.2f}, if every answer is as long as it may be.\n",
        total.money);
  for (const auto& step : job.steps) text += show_first_set(job, step);
  return text;
}

}  // namespace biasgrid
