#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "table/table.hpp"

// A table as statistics read it: columns with types, and rows that know their line.
namespace biasgrid {

/// `either` is a number unless it holds text. A column that is mostly numbers but not quite is an error,
/// since a typing mistake would otherwise turn it into a factor. `any` allows that.
enum class Wanted : uint8_t { either, any, number, text };
using WantedColumns = std::map<std::string, Wanted>;
using Rows = std::vector<uint32_t>;

std::vector<std::string> names_of(const WantedColumns& wanted);

/// Missing values are NaN, or empty text.
struct Data {
  Table table;
  /// The line of each row in its file. Without them, messages count rows.
  std::vector<uint32_t> lines;

  [[nodiscard]] Rows all_rows() const;
  /// "lines 4, 9 and 20 more".
  [[nodiscard]] std::string describe_rows(std::span<const uint32_t> rows) const;
  void fields(auto& io) { io(table, lines); }
};

/// Only the wanted columns are kept, under the names that they were asked by.
Data read_data(const std::filesystem::path& path, const WantedColumns& wanted);
Data select_data(const Table& table, const WantedColumns& wanted);

bool is_missing(const Column& column, size_t row);

/// The distinct values of a column among some rows: numbers ascending, texts in byte order.
class Levels {
 public:
  /// The rows must have values.
  Levels(const Column& column, std::span<const uint32_t> rows);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] uint32_t of(size_t row) const;

 private:
  const Column* column_;
  std::vector<std::string> names_;
  std::vector<uint32_t> places_;
  std::vector<double> numbers_;
};

/// The rows that have one combination of values.
struct RowGroup {
  Row key;
  Rows rows;
  /// "model=a, arm=b: ", or nothing.
  [[nodiscard]] std::string prefix() const;
};

/// In the order of the values. Without columns, one group has all the rows.
std::vector<RowGroup> group_rows(const Data& data, Rows rows, const std::vector<std::string>& columns);

/// Removes the rows that lack a value in any of the columns, and warns with their lines. No row left is an
/// error.
Rows complete_rows(const Data& data, Rows rows, const std::vector<std::string>& columns, bool warns = true);

}  // namespace biasgrid
