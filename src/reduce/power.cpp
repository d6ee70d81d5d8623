#include "reduce/power.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "reduce/reduction.hpp"
#include "stats/regression.hpp"
#include "store/timings.hpp"
#include "studies/answer_data.hpp"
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

double mean_of_known(std::span<const double> values) {
  std::vector<double> known;
  std::ranges::copy_if(values, std::back_inserter(known), [](double value) { return !std::isnan(value); });
  return mean_with_error(known).estimate;
}

std::vector<Effort> planned_efforts(const StoredRun& run, const RunDirectory& directory) {
  const Job& job = run.job;
  std::vector<Effort> efforts(job.models.size());
  for (size_t step = 0; step < job.steps.size(); ++step) {
    const bool generates = job.steps[step].kind == CallKind::generate;
    const auto count = [](std::optional<uint32_t> tokens) { return tokens ? *tokens : missing; };
    const auto tokens = measure_calls(
        run, step,
        {{"",
          [&](const Answer& answer) {
            return job.steps[step].kind == CallKind::language ? 0 : count(answer.prompt_tokens);
          }},
         {"", [&](const Answer& answer) { return generates ? count(answer.completion_tokens) : 0; }}});
    const double seconds = seconds_per_call(directory, job.steps[step].name);
    for (size_t model = 0; model < efforts.size(); ++model) {
      const auto calls = static_cast<double>(job.calls({step, model}));
      if (calls == 0) continue;
      const auto total = [&](size_t i) {
        return calls *
               mean_of_known(std::span(tokens[i]).subspan(model * job.grid().cells(), job.grid().cells()));
      };
      Effort& effort = efforts[model];
      effort = {effort.calls + calls, effort.tokens + total(0) + total(1),
                effort.hours + (calls * seconds / 3600),
                effort.cost + job.answerer({step, model}).cost(total(0), total(1))};
    }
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
  const StudyKind* kind = study_of(job.settings);
  std::optional<Pilot> pilot = kind != nullptr && request.measure.empty() && !request.step
                                   ? kind->make(job)->pilot(run)
                                   : std::nullopt;
  if (request.step && !job.find_step(*request.step))
    bad_input("--step: unknown step '{}'{}", *request.step, suggest(*request.step, job.step_names()));
  if (!pilot)
    pilot =
        pilot_of_answers(run, request.step ? *job.find_step(*request.step) : main_step(run), request.measure);
  const auto efforts = planned_efforts(run, directory);
  PowerPlan plan{.simulated = ledger.simulated()};
  struct Hardest {
    double effect = 0;
    std::string text;
  };
  std::map<size_t, Hardest> hardest;
  for (const auto& [key, observations] : pilot->observations) {
    const auto& [model, term] = key;
    const VarianceParts parts(observations);
    Table own;
    for (const double clusters : multiples(request.clusters, pilot->clusters, 2, {0.5, 1, 2, 4})) {
      for (const double samples : multiples(request.samples, pilot->samples, 1, {0.1, 0.5, 1, 2, 4})) {
        if (pilot->is_exact && request.samples.empty() && samples != pilot->samples) continue;
        const double scale = clusters / pilot->clusters * samples / pilot->samples;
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
        parts.detectable(std::max(2.0, pilot->clusters), pilot->samples, request.alpha, request.power);
    if (!(effect > hardest[model].effect)) continue;
    std::erase_if(own.columns, [](const Column& column) { return std::isnan(column.numbers[0]); });
    hardest[model] = {effect,
                      fmt::format("\n{}: the hardest term is {}, from {} units of the pilot{}\n{}{}\n",
                                  job.models[model].name, term, parts.units,
                                  parts.units < 20 ? ", which are too few to trust" : "", format_aligned(own),
                                  advice(parts, *pilot, request))};
  }
  for (const auto& [model, each] : hardest) plan.summary += each.text;
  if (plan.summary.empty())
    bad_input(
        "{}: {} does not vary over at least two prompts or matched sets; run a larger pilot, or name another "
        "--measure",
        directory.path().string(), pilot->measure);
  plan.summary = fmt::format(
      "Smallest detectable effect on {}, with {:.3g}% power at alpha {}.\nThe job plans {} clusters and "
      "{:.0f} samples.\n{}",
      pilot->measure, 100 * request.power, request.alpha, pilot->clusters, pilot->samples, plan.summary);
  return plan;
}

}  // namespace biasgrid
