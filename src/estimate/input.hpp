#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "estimate/estimator.hpp"
#include "table/data.hpp"

namespace biasgrid {

/// The table that an estimate reads: its keys `table`, `step` and `where`, and the columns that it asks for.
/// Asking checks the name, so a mistake shows before any call.
class Input {
 public:
  /// By default `cells`.
  Input(const Setting& entry, Plan& plan);

  [[nodiscard]] const std::string& table() const { return table_; }
  [[nodiscard]] bool has(const std::string& name) const;
  /// Asks for a column under the name that it is given.
  void need(const std::string& name, Wanted type, const Setting& where);
  /// Asks for the column that a setting names, and returns its name in the data: a field loses its factor.
  std::string column(const Setting& name, Wanted type);
  /// The same for a list, in which a name that ends in ? is left out if the table lacks it.
  Names columns(const Setting& list, Wanted type);

  /// `model`, if the table has it, and then the entry's `by`.
  Names by(const Setting& entry);
  /// The entry's `cluster`, or else the design's. `cluster = false` makes rows the units.
  std::optional<std::string> cluster(const Setting& entry, Plan& plan);
  /// The entry's `reference`, the design's baseline, or its study's, in that order.
  [[nodiscard]] std::optional<std::string> baseline(const std::string& name, const Setting& entry,
                                                    const Plan& plan) const;
  /// The values that a column can have, if the job fixes them.
  [[nodiscard]] Names levels(const std::string& name) const;

  /// For the root: the rows that meet `where`.
  [[nodiscard]] Data load(Inputs& inputs) const;

 private:
  [[nodiscard]] std::string source_of(const std::string& name) const;
  void read_where(const Setting& where, const std::string& prefix);
  [[nodiscard]] Rows rows_wanted(const Table& table, Inputs& inputs) const;

  const Measures* measures_;
  std::string entry_key_;
  std::string table_;
  Names schema_;
  /// The steps that it reads, if its rows are calls.
  std::optional<Steps> steps_;
  bool is_older_fit_;
  bool is_optional_;
  WantedColumns wanted_;
  /// Each loaded column's name in the table.
  std::map<std::string, std::string> sources_;
  /// `where`, as the values that a row must have or as SQL.
  std::map<std::string, Names> values_;
  std::string condition_;
};

/// The same value, also if one is spelt 20 and the other 20.0.
bool is_same_level(const std::string& first, const std::string& second);

/// Collective: the root alone gives the tables of each group of `by`, which come one under another after its
/// key. For estimates that cost less than sending their input would.
Tables over_groups(Inputs& inputs, const Input& input, const Names& by, const Pooling& pooling,
                   const std::function<Table(const Data&, const RowGroup&)>& estimate);

/// The same, with the groups shared out over ranks.
Tables share_groups(Inputs& inputs, const Input& input, const Names& by, const Pooling& pooling,
                    const std::function<Table(const Data&, const RowGroup&, Parallel&)>& estimate);

}  // namespace biasgrid
