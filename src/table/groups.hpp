#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/verbs.hpp"

namespace biasgrid {

// The one way to group rows, and to pool groups.

/// The value in the pooled column of a pooled row.
inline constexpr std::string_view pooled = "all";

/// The distinct values of a column among some rows: numbers ascending, texts in byte order.
class Levels {
 public:
  /// The rows must have values. With `every_text`, texts that the column knows but no row has count too.
  Levels(const Column& column, std::span<const uint32_t> rows, bool every_text = false);
  [[nodiscard]] const Names& names() const { return names_; }
  /// The place of a row's value in `names()`.
  [[nodiscard]] uint32_t of(size_t row) const;

 private:
  const Column* column_;
  Names names_;
  std::vector<uint32_t> places_;
  std::vector<double> numbers_;
};

/// The rows that have one combination of values.
struct RowGroup {
  Row key;
  Rows rows;

  [[nodiscard]] const std::string& value(size_t column) const {
    return std::get<std::string>(key[column].value);
  }
  /// "model=a, arm=b: ", or nothing.
  [[nodiscard]] std::string prefix() const;
};

struct Pooling {
  /// Each of these columns also gets the value `all`, first, which has the rows of all its values. A row
  /// whose text is empty is in that group alone.
  Names columns;
  /// Also gives the combinations that have no rows.
  bool keeps_empty = false;
};

/// In the order of the values, the first column slowest. Rows keep their order. Without columns, one group
/// has all the rows.
std::vector<RowGroup> group_rows(const Table& table, Rows rows, const Names& columns,
                                 const Pooling& pooling = {});

}  // namespace biasgrid
