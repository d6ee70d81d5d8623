#pragma once

#include "store/stored_run.hpp"
#include "table/table.hpp"

namespace biasgrid {

/// The columns that say which call a row is: model, step, the job's shown variables, sample and status.
/// Text columns know all their values from the start, so their codes are the same in every chunk.
class CallColumns {
 public:
  /// Only the `wanted` ones, if any are named.
  explicit CallColumns(const StoredRun& run, const std::vector<std::string>& wanted = {});
  /// The call must be stored.
  void add(Pass pass, uint64_t index);

  /// The caller may add columns after these.
  Table table{.name = "answers"};

 private:
  const StoredRun& run_;
  std::vector<std::function<uint32_t(Pass, uint64_t, const Cell&)>> values_;
  Cell cell_;
};

}  // namespace biasgrid
