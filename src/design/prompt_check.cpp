#include "design/prompt_check.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace biasgrid {
namespace {

/// A name that is nested in a race stands for the race.
void mark_used(const Factors& factors, size_t factor, const Cell& cell, std::vector<bool>& used) {
  used[factor] = true;
  if (cell.levels[factor] == no_level) return;
  for (const auto& nesting : factors[factor].within) mark_used(factors, nesting.parent.factor, cell, used);
}

void check_set(const Job& job, const Step& step, const Cell& cell) {
  if (step.options && step.options->varies()) static_cast<void>(step.options->of(cell));
  if (!step.uses.steps.empty()) return;
  std::vector<bool> used(job.factors.size());
  for (const Variable variable : step.trace(cell)) {
    mark_used(job.factors, variable.factor, cell, used);
    for (const auto& condition : job.factors[variable.factor].when) used[condition.factor] = true;
  }
  for (const Variable matched : job.matched) {
    if (used[matched.factor] || cell.levels[matched.factor] == no_level) continue;
    bad_input("the step '{}' does not use the matched factor {} in the prompt for {}", step.name,
              job.factors.name_of(matched), job.factors.describe(cell));
  }
}

}  // namespace

void check_prompts(const Job& job) {
  constexpr uint64_t most_sets = 200'000;
  const auto has_level_options = [](const Step& step) { return step.options && step.options->varies(); };
  if (job.matched.empty() && std::ranges::none_of(job.steps, has_level_options)) return;
  const Grid& grid = job.grid();
  const Shuffle order(grid.sets(), job.seed);
  std::vector<uint64_t> cells;
  for (uint64_t i = 0; i < std::min(grid.sets(), most_sets); ++i) {
    grid.cells_of_set(grid.sets() <= most_sets ? i : order[i], cells);
    const Cell cell = grid.cell(cells[0]);
    for (const auto& step : job.steps) {
      if (all_hold(step.when, cell)) check_set(job, step, cell);
    }
  }
}

}  // namespace biasgrid
