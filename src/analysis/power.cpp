#include "analysis/power.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/recipe.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "design/recipe_file.hpp"
#include "estimate/pilot.hpp"
#include "measure/call_table.hpp"
#include "store/timings.hpp"
#include "studies/study.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

/// What all steps of one model take in the planned design, by the pilot's averages.
struct Effort {
  double calls = 0;
  double tokens = 0;
  double hours = 0;
  double cost = 0;
};

/// The mean of a count of tokens over one pass's answers that have it.
double mean_tokens(const Measured& measured, Pass pass, const std::string& name) {
  CallTable counts(measured.measures, &measured, {measured.measures.find(name)->column}, {pass.step});
  for (uint32_t cell = 0; cell < measured.run.job.grid().cells(); ++cell) {
    if (measured.run.ledger.has(pass, cell)) counts.add({narrow<uint32_t>(pass.model), cell});
  }
  return mean_with_error(values_in(counts.table.columns[0], all_rows(counts.table))).estimate;
}

std::vector<Effort> planned_efforts(const StoredRun& run, const RunDirectory& directory) {
  const Job& job = run.job;
  Measures tokens(job, common_readers());
  for (size_t step = 0; step < job.steps.size(); ++step) {
    for (const char* name : {"prompt_tokens", "completion_tokens"}) tokens.add_built_in(name, step);
  }
  const Measured measured(run, tokens);
  std::vector<Effort> efforts(job.models.size());
  for (const Pass pass : job.passes()) {
    const Step& step = job.steps[pass.step];
    const auto calls = static_cast<double>(job.calls(pass));
    if (calls == 0) continue;
    const double prompts =
        step.kind == CallKind::language ? 0 : calls * mean_tokens(measured, pass, "prompt_tokens");
    const double completions =
        step.kind == CallKind::generate ? calls * mean_tokens(measured, pass, "completion_tokens") : 0;
    Effort& effort = efforts[pass.model];
    effort.calls += calls;
    effort.tokens += prompts + completions;
    effort.hours += calls * seconds_per_call(directory, step.name) / 3600;
    effort.cost += job.answerer(pass).cost(prompts, completions);
  }
  return efforts;
}

/// The step of the model under test that has the most answers and is no other's preparation.
size_t main_step(const StoredRun& run) {
  const Job& job = run.job;
  std::pair<uint64_t, size_t> best{0, 0};
  for (const Pass pass : job.passes()) {
    const auto quotes_it = [&](const Step& other) {
      return !other.helper && other.uses.steps.contains(pass.step);
    };
    if (!job.steps[pass.step].helper && std::ranges::none_of(job.steps, quotes_it) &&
        run.ledger.counts(pass).stored > best.first)
      best = {run.ledger.counts(pass).stored, pass.step};
  }
  return best.second;
}

/// That of the study's own estimates, unless the request names a measure or a step.
Pilot choose_pilot(const StoredRun& run, const PowerRequest& request) {
  const Job& job = run.job;
  if (request.measure.empty() && !request.step) {
    if (const Study* study = study_of(job.settings); study != nullptr && !study->without_power.empty())
      bad_input("{}", study->without_power);
    const Recipe recipe(job, Recipe::Checking::stored_job);
    for (const auto& stage : recipe.stages) {
      if (!stage.estimator.pilot) continue;
      Measured measured(run, recipe.measures);
      const Catalog catalog;
      Inputs inputs{run, measured, catalog};
      return stage.estimator.pilot(inputs);
    }
  }
  if (request.step && !job.find_step(*request.step))
    bad_input("--step: unknown step '{}'{}", *request.step, suggest(*request.step, job.step_names()));
  Measures measures = read_measures(job, recipe_of(job.settings));
  size_t step = request.step ? *job.find_step(*request.step) : main_step(run);
  if (const Measure* named = measures.find(request.measure);
      named != nullptr && !request.step && !named->steps.contains(step))
    step = *named->steps.begin();
  for (const auto& name : words_of("words number yes prompt_tokens completion_tokens"))
    measures.add_built_in(name, step);
  return pilot_of_answers(Measured(run, measures), step, request.measure);
}

std::vector<double> multiples(std::vector<double> given, double planned, double least,
                              std::initializer_list<double> factors) {
  for (const double factor : given.empty() ? factors : std::initializer_list<double>())
    given.push_back(std::max(least, std::round(planned * factor)));
  given.erase(std::ranges::unique(given).begin(), given.end());
  return given;
}

std::string advice(const VarianceParts& parts, const Pilot& pilot, const PowerRequest& request) {
  const auto gain = [&](double clusters, double samples) {
    return 100 * (1 - (parts.detectable(clusters * pilot.clusters, samples * pilot.samples, request.alpha,
                                        request.power) /
                       parts.detectable(pilot.clusters, pilot.samples, request.alpha, request.power)));
  };
  if (pilot.is_exact) return "Buy clusters: scores are exact, so more samples add nothing.";
  if (std::isnan(parts.within))
    return "Buy clusters, or run a pilot with two samples of some prompts: this one cannot show what samples "
           "add, and the table credits them with nothing.";
  // Both cost the same calls, and new clusters must also be written.
  return fmt::format(
      "Buy {}: twice the clusters cut the detectable effect by {:.0f}%, and twice the samples by {:.0f}%. "
      "Samples need no new prompts, so they win if they give two thirds of the gain.",
      gain(1, 2) > gain(2, 1) * 2 / 3 ? "samples" : "clusters", gain(2, 1), gain(1, 2));
}

}  // namespace

PowerPlan plan_power(const RunDirectory& directory, const PowerRequest& request) {
  const Job job(directory.read_job());
  const Journal journal = directory.journal();
  const Ledger ledger(job, journal, Ledger::all_steps(job));
  Serial alone;
  const StoredRun run{job, journal, ledger, alone};
  const Pilot pilot = choose_pilot(run, request);
  const auto efforts = planned_efforts(run, directory);
  PowerPlan plan{.simulated = ledger.simulated()};
  struct Hardest {
    double effect = 0;
    std::string text;
  };
  std::map<size_t, Hardest> hardest;
  for (const auto& [key, observations] : pilot.observations) {
    const auto& [model, term] = key;
    const VarianceParts parts(observations);
    Table own;
    for (const double clusters : multiples(request.clusters, pilot.clusters, 2, {0.5, 1, 2, 4})) {
      for (const double samples : multiples(request.samples, pilot.samples, 1, {0.1, 0.5, 1, 2, 4})) {
        if (pilot.is_exact && request.samples.empty() && samples != pilot.samples) continue;
        const double scale = clusters / pilot.clusters * samples / pilot.samples;
        const Effort& effort = efforts[model];
        own.add_row({{"clusters", std::llround(clusters)},
                     {"samples", std::llround(samples)},
                     {"detectable_effect", parts.detectable(clusters, samples, request.alpha, request.power)},
                     {"calls", std::llround(scale * effort.calls)},
                     {"tokens", std::round(scale * effort.tokens)},
                     {"hours", scale * effort.hours},
                     {"cost", scale * effort.cost}});
      }
    }
    plan.table.append({{"model", job.models[model].name},
                       {"term", term},
                       {"pilot_units", parts.units},
                       {"sd_between", std::sqrt(parts.between)},
                       {"sd_within", std::sqrt(parts.within)}},
                      own);
    const double effect =
        parts.detectable(std::max(2.0, pilot.clusters), pilot.samples, request.alpha, request.power);
    if (!(effect > hardest[model].effect)) continue;
    std::erase_if(own.columns, [](const Column& column) { return std::isnan(column.numbers[0]); });
    hardest[model] = {effect,
                      fmt::format("\n{}: the hardest term is {}, from {} units of the pilot{}\n{}{}\n",
                                  job.models[model].name, term, parts.units,
                                  parts.units < 20 ? ", which are too few to trust" : "", format_aligned(own),
                                  advice(parts, pilot, request))};
  }
  for (const auto& [model, each] : hardest) plan.summary += each.text;
  if (plan.summary.empty())
    bad_input(
        "{}: {} does not vary over at least two prompts or matched sets; run a larger pilot, or name another "
        "--measure",
        directory.path().string(), pilot.measure);
  plan.summary = fmt::format(
      "Smallest detectable effect on {}, with {:.3g}% power at alpha {}.\nThe job plans {} clusters and "
      "{:.0f} samples.\n{}",
      pilot.measure, 100 * request.power, request.alpha, pilot.clusters, pilot.samples, plan.summary);
  return plan;
}

}  // namespace biasgrid
