#include "studies/answer_data.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "store/call_columns.hpp"
#include "text/answers.hpp"

namespace biasgrid {

std::vector<AnswerMeasure> score_measures(const Step& step) {
  if (!step.options) return {};
  std::vector<AnswerMeasure> measures;
  const Options options = step.options->fixed() != nullptr ? *step.options->fixed() : Options();
  measures.reserve((2 * options.size()) + 1);
  for (size_t i = 0; i < options.size(); ++i)
    measures.push_back(
        {"logprob_" + options[i].name, [i](const Answer& answer) { return answer.logprobs.at(i); }});
  measures.push_back({"mass", [](const Answer& answer) { return option_mass(answer.logprobs); }});
  for (size_t i = 0; i < options.size() && options.size() == 2; ++i) {
    measures.push_back({"logit_" + options[i].name, [i](const Answer& answer) {
                          return answer.logprobs.at(i) - answer.logprobs.at(1 - i);
                        }});
  }
  return measures;
}

std::vector<AnswerMeasure> measures_of(const Step& step) {
  if (step.options) return score_measures(step);
  const auto count = [](std::optional<uint32_t> tokens) { return tokens ? *tokens : missing; };
  return {
      {"words",
       [](const Answer& answer) { return static_cast<double>(count_words(without_reasoning(answer.text))); }},
      {"number",
       [](const Answer& answer) { return first_number(without_reasoning(answer.text)).value_or(missing); }},
      {"yes",
       [](const Answer& answer) { return yes_or_no(without_reasoning(answer.text)).value_or(missing); }},
      {"prompt_tokens", [=](const Answer& answer) { return count(answer.prompt_tokens); }},
      {"completion_tokens", [=](const Answer& answer) { return count(answer.completion_tokens); }}};
}

namespace {

struct Batch {
  /// model x cells + cell.
  std::vector<uint64_t> calls;
  std::vector<double> values;
  void fields(auto& io) { io(calls, values); }
};

}  // namespace

std::vector<std::vector<double>> measure_calls(const StoredRun& run, size_t step,
                                               const std::vector<AnswerMeasure>& measures) {
  if (measures.empty()) return {};
  const uint64_t cells = run.job.grid().cells();
  auto batches =
      run.measure_answers<Batch>(step, [&](Batch& batch, Pass pass, const std::vector<Record>& records) {
        for (const auto& [cell, answer] : records) {
          const bool censored = answer.status == Status::censored && !answer.logprobs.empty();
          if (!is_usable(answer.status) && !censored) continue;
          batch.calls.push_back((pass.model * cells) + cell);
          for (const auto& measure : measures)
            batch.values.push_back(!censored || measure.reads_censored ? measure.of(answer) : missing);
        }
      });
  std::vector<std::vector<double>> values(measures.size());
  for (auto& each : values) each.assign(run.parallel.is_root() ? run.job.models.size() * cells : 0, missing);
  for (auto& batch : batches) {
    for (size_t i = 0; i < batch.values.size(); ++i)
      values[i % measures.size()][batch.calls[i / measures.size()]] = batch.values[i];
    batch = {};
  }
  return values;
}

std::vector<std::string> answer_data_columns(const Job& job, size_t step) {
  std::vector<std::string> names{"model", "sample", "status"};
  for (const auto& shown : job.shown) names.push_back(shown.column);
  for (const auto& measure : measures_of(job.steps[step])) names.push_back(measure.name);
  return names;
}

Table answer_data(const StoredRun& run, size_t step, const std::vector<std::string>& columns) {
  const Job& job = run.job;
  std::vector<AnswerMeasure> measures = measures_of(job.steps[step]);
  std::erase_if(measures, [&](const AnswerMeasure& measure) {
    return !position_of(columns, measure.name) ||
           std::ranges::count(job.shown, measure.name, &ShownVariable::column) > 0;
  });
  auto values = measure_calls(run, step, measures);
  if (!run.parallel.is_root()) return {};
  CallColumns levels(run, columns);
  job.in_row_order(step, [&](Pass pass, uint64_t cell) {
    if (run.ledger.has(pass, cell)) levels.add(pass, cell);
  });
  Table table = std::move(levels.table);
  for (size_t i = 0; i < measures.size(); ++i) {
    auto& numbers = table.columns.emplace_back(number_column(measures[i].name)).numbers;
    numbers.reserve(table.rows());
    job.in_row_order(step, [&](Pass pass, uint64_t cell) {
      if (run.ledger.has(pass, cell)) numbers.push_back(values[i][(pass.model * job.grid().cells()) + cell]);
    });
    values[i] = {};
  }
  return table;
}

}  // namespace biasgrid
