#include "reduce/scores.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/unicode.hpp"
#include "reduce/answers.hpp"
#include "store/call_columns.hpp"
#include "studies/answer_data.hpp"

namespace biasgrid {

namespace {

double finite_or_missing(double value) { return std::isfinite(value) ? value : missing; }

}  // namespace

Scores::Scores(const StoredRun& run)
    : run_(run), values_(run.job.steps.size()), bounds_(run.ledger.has_censored() ? values_.size() : 0) {
  for (size_t step = 0; step < values_.size(); ++step) {
    const auto& options = run.job.steps[step].options;
    if (!options) continue;
    std::vector<AnswerMeasure> measures;
    if (options->fixed() == nullptr)
      measures.push_back(
          {"", [](const Answer& answer) { return std::log(option_mass(answer.logprobs)); }, true});
    for (size_t i = 0; options->fixed() != nullptr && i < options->fixed()->size(); ++i) {
      measures.push_back({"", [i](const Answer& answer) { return answer.logprobs.at(i); }, true});
    }
    values_[step] = measure_calls(run, step, measures);
    if (!bounds_.empty())
      bounds_[step] = measure_calls(
          run, step, {{"", [](const Answer& answer) { return answer.bound.value_or(missing); }, true}})[0];
  }
}

std::vector<double> Scores::logprobs(Pass pass, uint64_t cell) const {
  std::vector<double> own;
  for (const auto& option : values_[pass.step])
    own.push_back(option[(pass.model * run_.job.grid().cells()) + cell]);
  return own.empty() || std::isnan(own[0]) ? std::vector<double>() : own;
}

std::vector<Column> Scores::columns(std::span<const std::pair<Pass, uint64_t>> calls) const {
  Table table;
  for (const auto& step : run_.job.steps) {
    for (const auto& measure : score_measures(step)) {
      if (table.find(measure.name) == nullptr)
        table.columns.emplace_back(number_column(measure.name)).numbers.assign(calls.size(), missing);
    }
  }
  if (!bounds_.empty()) {
    auto& bounds = table.columns.emplace_back(number_column("censored_bound")).numbers;
    for (const auto& [pass, cell] : calls)
      bounds.push_back(bounds_[pass.step].empty()
                           ? missing
                           : bounds_[pass.step][(pass.model * run_.job.grid().cells()) + cell]);
  }
  if (calls.empty()) return std::move(table.columns);
  const auto measures = score_measures(run_.job.steps[calls[0].first.step]);
  std::vector<Column*> targets;
  targets.reserve(measures.size());
  for (const auto& measure : measures)
    targets.push_back(&*std::ranges::find(table.columns, measure.name, &Column::name));
  for (size_t row = 0; row < calls.size() && !measures.empty(); ++row) {
    const Answer answer{.logprobs = logprobs(calls[row].first, calls[row].second)};
    for (size_t i = 0; i < measures.size() && !answer.logprobs.empty(); ++i)
      targets[i]->numbers[row] = finite_or_missing(measures[i].of(answer));
  }
  return std::move(table.columns);
}

void Scores::warn_of_low_mass() const {
  for (const Pass pass : run_.job.passes()) {
    double sum = 0;
    double count = 0;
    std::pair<double, uint64_t> lowest{2, 0};
    for (uint64_t cell = 0; cell < run_.job.grid().cells() && !values_[pass.step].empty(); ++cell) {
      const auto own = logprobs(pass, cell);
      if (own.empty()) continue;
      sum += option_mass(own);
      ++count;
      lowest = std::min(lowest, {option_mass(own), cell});
    }
    if (count == 0 || sum / count >= low_mass) continue;
    const std::string likeliest = run_.answers_of(std::vector{std::pair(pass, lowest.second)})[0].likeliest;
    warn(
        "{} gives the options of the step '{}' a mean probability of only {:.3g}{}",
        run_.job.models[pass.model].name, run_.job.steps[pass.step].name, sum / count,
        likeliest.empty() ? "" : ". Where it is lowest, the likeliest tokens are " + excerpt(likeliest, 300));
  }
}

void Scores::write_option_scores(ResultsWriter& results) const {
  const Job& job = run_.job;
  CallColumns keys(run_);
  ResultsWriter::Storage storage{.variable = {"option", "simulated"}};
  for (const auto& column : keys.table.columns) {
    if (column.type == Column::Type::text) storage.coded.push_back(column.name);
  }
  for (size_t step = 0; step < job.steps.size(); ++step) {
    if (!job.steps[step].options || job.steps[step].options->fixed() != nullptr) continue;
    for_each_chunk(run_, step, [&](const std::vector<std::pair<Pass, uint64_t>>& calls) {
      const auto answers = run_.answers_of(calls);
      Table scores{.columns = {text_column("option"), number_column("logprob")}};
      for (size_t i = 0; i < calls.size(); ++i) {
        const auto options = job.steps[step].options->of(job.grid().cell(calls[i].second));
        for (size_t option = 0; option < options->size(); ++option) {
          keys.add(calls[i].first, calls[i].second);
          scores.columns[0].add_text((*options)[option].name);
          scores.columns[1].numbers.push_back(
              option < answers[i].logprobs.size() ? finite_or_missing(answers[i].logprobs[option]) : missing);
        }
      }
      scores.name = "option_scores";
      scores.columns.insert(scores.columns.begin(), keys.table.columns.begin(), keys.table.columns.end());
      if (run_.ledger.simulated()) label_simulated(scores);
      results.append(scores, storage);
      keys.table.clear_rows();
    });
  }
}

}  // namespace biasgrid
