#pragma once

#include "store/stored_run.hpp"
#include "table/table.hpp"

// One step's answers as a table of levels and numbers, for statistics.
namespace biasgrid {

/// A number that an answer gives.
struct AnswerMeasure {
  std::string name;
  std::function<double(const Answer&)> of;
  /// It is also taken of censored answers.
  bool reads_censored = false;
};

std::vector<AnswerMeasure> measures_of(const Step& step);
/// logprob_OPTION, mass, and with two options logit_OPTION. None for a step that generates.
std::vector<AnswerMeasure> score_measures(const Step& step);
/// Collective: the root gets each measure of each call, at model x cells + cell.
std::vector<std::vector<double>> measure_calls(const StoredRun& run, size_t step,
                                               const std::vector<AnswerMeasure>& measures);

/// model, sample, status, the job's shown variables, and the step's measures.
std::vector<std::string> answer_data_columns(const Job& job, size_t step);

/// Collective: the root gets these columns for every stored call, in row order. A measure is missing where
/// the answer is not usable.
Table answer_data(const StoredRun& run, size_t step, const std::vector<std::string>& columns);

}  // namespace biasgrid
