#pragma once

#include <functional>
#include <map>

#include "design/setting.hpp"
#include "stats/proportions.hpp"
#include "store/results.hpp"

namespace biasgrid::report {

/// One row of a table, read by column name. A column that the table lacks is empty or missing.
class Line {
 public:
  Line(const Table& table, size_t row) : table_(&table), row_(row) {}

  [[nodiscard]] std::string operator[](std::string_view column) const;
  [[nodiscard]] double number(std::string_view column) const;
  /// The column with PREFIX_low and PREFIX_high.
  [[nodiscard]] Interval interval(const std::string& column, const std::string& prefix) const;
  /// The values of these columns that are neither empty nor pooled.
  [[nodiscard]] std::string label(const std::vector<std::string>& columns,
                                  std::string_view separator = " ") const;

 private:
  const Table* table_;
  size_t row_;
};

using Lines = std::vector<Line>;
using Where = std::vector<std::pair<std::string, std::string>>;

/// A results file, whose tables are read when they are first asked for.
class ResultsView {
 public:
  explicit ResultsView(const fs::path& path);

  /// None if there is no such table.
  [[nodiscard]] Lines lines(const std::string& table, const Where& where = {}) const;

  ResultsReader file;
  Setting job;
  /// The models under test that have answers.
  std::vector<std::string> models;
  /// "95%".
  std::string level;

 private:
  mutable std::map<std::string, Table> tables_;
};

/// In order of first appearance.
std::vector<std::string> distinct(const Lines& lines, std::string_view column);

}  // namespace biasgrid::report
