#pragma once

#include <vector>

#include "measure/measures.hpp"

namespace biasgrid {

/// Every measure and score of every stored answer: a few bytes each, and no answer's text. They lie in the
/// order of the ledger's records. Only the root has them, until they are shared.
class Measured {
 public:
  /// Collective: reads each step that has a measure or scores, once. Both must outlive it.
  Measured(const StoredRun& stored, const Measures& planned);

  /// Collective: gives every rank the values of these steps.
  void share(const Steps& steps);

  /// Column `part` of `Measure::columns`, with a row for each of the step's records. Texts are in byte order,
  /// and code 0 is the empty one, except that a status has the code 1 + its `ReadStatus`.
  [[nodiscard]] const Column& column(size_t measure, size_t step, size_t part) const {
    return steps_[step].measures[measure].columns[part];
  }
  /// Missing where the answer has none, or it is censored.
  [[nodiscard]] double score(size_t step, uint32_t record, const ScoreColumn& wanted) const;

  /// Warns of each pass whose options get little probability, with the tokens that got it. For the root.
  void warn_of_low_mass() const;

  const StoredRun& run;
  const Measures& measures;

  /// The values of some records of one step.
  struct Values {
    /// By measure. One that does not read the step has no columns.
    Tables measures;
    /// A row a record: one for each fixed option, or else their total.
    std::vector<double> logprobs;
    /// Empty unless some answer of the run is censored.
    std::vector<double> bounds;
    /// By record, how its reasoning is marked. Kept only until the step is read.
    std::vector<uint8_t> marks;

    void fields(auto& io) { io(measures, logprobs, bounds, marks); }
  };

 private:
  void read_step(size_t step);
  void drop_cut_reasoning(size_t step);
  void unify_texts(size_t measure);

  std::vector<Values> steps_;
  /// By step, the length of a row of `logprobs`.
  std::vector<size_t> widths_;
  Steps shared_;
};

}  // namespace biasgrid
