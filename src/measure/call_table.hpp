#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/measured.hpp"

namespace biasgrid {

/// Makes the rows of `cells` and `answers`: the design's columns of a call, beside what was read from it.
///
/// It looks at some of the job's steps. Where a column could come from several, it is the last that asks the
/// cell. Text columns know all their values from the start, so their codes are the same in every chunk.
class CallTable {
 public:
  /// With `measured` null, every value that needs an answer is missing, which serves to check a recipe.
  /// A column may also be any factor or field by the name that `Job::find_variable` knows.
  CallTable(const Measures& measures, const Measured* measured, const Names& columns, Steps steps);
  CallTable(const CallTable&) = delete;
  CallTable& operator=(const CallTable&) = delete;

  /// The columns of `answers` that need no text, and those of `cells`.
  static Names answer_columns(const Measures& measures, bool with_bounds);
  static Names cell_columns(const Measures& measures);
  static bool knows(const Measures& measures, const std::string& column);

  void add(Call call);
  /// For the stored calls of its steps, in row order. For a rank that has the values.
  [[nodiscard]] Table with_all_rows() &&;

  Table table;

 private:
  /// The call at hand.
  struct Place {
    Call call;
    Cell cell;
  };
  using Source = std::function<double(const Place&)>;

  void add_column(const std::string& name);
  bool add_measure_column(const std::string& name);
  bool add_score_column(const std::string& name);
  void add_column(Column column, Source source);
  /// The one of `steps` that holds the call's answer.
  [[nodiscard]] std::optional<size_t> step_of(const Place& place, const std::vector<size_t>& steps) const;
  [[nodiscard]] uint32_t record_of(const Place& place, size_t step) const;

  const Measures& measures_;
  const Measured* measured_;
  const Job& job_;
  Steps steps_;
  /// By column: a number, or the code of a text.
  std::vector<Source> sources_;
  Place place_;
};

/// The levels of these variables, with a row for each cell of the grid.
Table grid_table(const Job& job, const std::vector<ShownVariable>& variables);

}  // namespace biasgrid
