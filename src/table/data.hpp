#pragma once

#include <filesystem>
#include <map>
#include <span>

// A table as statistics read it: columns with types, and rows that know their line.

#include "table/groups.hpp"

namespace biasgrid {

/// `either` is a number unless it holds text. A column that is mostly numbers but not quite is an error,
/// since a typing mistake would otherwise turn it into a factor. `any` allows that.
enum class Wanted : uint8_t { either, any, number, text };
using WantedColumns = std::map<std::string, Wanted>;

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

/// Removes the rows that lack a value in any of the columns, and warns with their lines. No row left is an
/// error.
Rows complete_rows(const Data& data, Rows rows, const std::vector<std::string>& columns, bool warns = true);

}  // namespace biasgrid
