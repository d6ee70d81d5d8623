#include "estimate/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "measure/call_table.hpp"

namespace biasgrid {
namespace {

/// At model x cells + cell. Missing where the answer is not usable.
std::vector<double> values_of(const Measured& measured, size_t step, const std::string& name) {
  const Job& job = measured.run.job;
  CallTable rows(measured.measures, &measured, {name}, {step});
  for (uint32_t model = 0; model < job.models.size(); ++model) {
    for (uint32_t cell = 0; cell < job.grid().cells(); ++cell) {
      rows.add({model, cell});
      if (measured.run.ledger.has({step, model}, cell) &&
          !is_usable(measured.run.ledger.status({step, model}, cell)))
        rows.table.columns[0].numbers.back() = missing;
    }
  }
  return std::move(rows.table.columns[0].numbers);
}

std::string choose_column(const Measured& measured, size_t step, const std::string& wanted) {
  const Step& own = measured.run.job.steps[step];
  Names names;
  for (const auto& measure : measured.measures.all()) {
    if (measure.steps.contains(step) && !measure.reader.gives_text) names.push_back(measure.column);
  }
  for (const auto& score : score_columns(own)) names.push_back(score.name);
  if (position_of(names, wanted)) return wanted;
  if (!wanted.empty())
    bad_input("--measure: the step '{}' has no measure '{}'{}", own.name, wanted, suggest(wanted, names));
  for (const auto& measure : measured.measures.all()) {
    if (!measure.is_built_in && !measure.is_of_study && position_of(names, measure.column))
      return measure.column;
  }
  const auto logit =
      std::ranges::find_if(names, [](const std::string& name) { return name.starts_with("logit_"); });
  if (logit != names.end()) return *logit;
  if (!position_of(names, "words")) bad_input("name a measure with --measure: {}", join(names, ", "));
  const auto known = [&](const std::string& name) {
    return std::ranges::count_if(values_of(measured, step, name),
                                 [](double value) { return !std::isnan(value); });
  };
  for (const char* name : {"yes", "number"}) {
    if (position_of(names, name) && 2 * known(name) > known("words")) return name;
  }
  return "words";
}

std::string baseline_of(const Job& job, Variable variable) {
  const auto stated =
      std::ranges::find(job.baseline, variable, [](const auto& entry) { return entry.first; });
  return stated != job.baseline.end() ? stated->second : job.factors.column(variable).texts[0];
}

}  // namespace

double planned_samples(const Job& job) {
  constexpr uint64_t sampled = 100'000;
  const Grid& grid = job.grid();
  const Setting* stated = job.settings.find("samples");
  if (stated == nullptr || parse_number(stated->text()))
    return stated == nullptr ? 1 : *parse_number(stated->text());
  const Shuffle order(grid.cells(), job.seed);
  const uint64_t count = std::min(sampled, grid.cells());
  double firsts = 0;
  for (uint64_t i = 0; i < count; ++i) firsts += grid.cell(order[i]).sample == 0 ? 1 : 0;
  return static_cast<double>(count) / std::max(1.0, firsts);
}

Pilot pilot_of_answers(const Measured& measured, size_t step, const std::string& column) {
  const Job& job = measured.run.job;
  const Grid& grid = job.grid();
  const std::string name = choose_column(measured, step, column);
  const std::vector<double> values = values_of(measured, step, name);
  Pilot pilot{.measure = name + " in the step " + job.steps[step].name,
              .samples = planned_samples(job),
              .is_exact = job.steps[step].options && job.steps[step].uses.steps.empty()};
  pilot.clusters = job.cluster ? static_cast<double>(job.factors.column(*job.cluster).texts.size())
                               : std::round(static_cast<double>(grid.sets()) / pilot.samples);
  // Where a field is matched, its rows are apart in the grid, and the cluster is what they have in common.
  const bool by_cluster =
      std::ranges::any_of(job.matched, [](Variable variable) { return variable.field != 0; });
  if (by_cluster && !job.cluster)
    bad_input("a field is matched, so the job needs design.cluster to say which rows belong together");
  const std::vector<Variable>& matched = job.matched;
  std::vector<uint64_t> cells;
  for (size_t model = 0; model < job.models.size(); ++model) {
    // By unit and sample, then by matched variable and level.
    std::map<std::pair<uint64_t, uint32_t>,
             std::map<std::pair<size_t, std::string_view>, std::vector<double>>>
        sets;
    for (uint64_t set = 0; set < grid.sets(); ++set) {
      grid.cells_of_set(set, cells);
      for (const uint64_t index : cells) {
        const double value = values[(model * grid.cells()) + index];
        if (!std::isfinite(value)) continue;
        const Cell cell = grid.cell(index);
        const uint64_t unit = by_cluster ? hash_bytes(job.factors.value(*job.cluster, cell))
                                         : job.prompt_key(grid.cell(cells[0]));
        if (matched.empty()) pilot.observations[{model, "mean"}].push_back({unit, value});
        for (size_t i = 0; i < matched.size(); ++i)
          sets[{unit, cell.sample}][{i, job.factors.value(matched[i], cell)}].push_back(value);
      }
    }
    for (const auto& [key, levels] : sets) {
      for (const auto& [level, own] : levels) {
        const std::string baseline = baseline_of(job, matched[level.first]);
        const auto other = levels.find({level.first, baseline});
        if (other == levels.end() || level.second == baseline) continue;
        pilot.observations[{model, job.column_of(matched[level.first]) + std::string(level.second)}]
            .push_back({key.first, mean_with_error(own).estimate - mean_with_error(other->second).estimate});
      }
    }
  }
  return pilot;
}

}  // namespace biasgrid
