#pragma once

#include <map>
#include <set>
#include <string>

#include "table/catalog.hpp"

namespace biasgrid {

/// One read-only SQLite SELECT over a catalog's tables, in a database that lives in memory for one run.
///
/// An empty value is NULL. A text column whose values are all numbers is numeric. `rowid` is a row's number,
/// from 1. It cannot write, open a file, or use a function whose value changes from run to run.
class Query {
 public:
  /// A query that goes past one of these is refused. Each is a fixed part, and a part for each row read.
  static constexpr double most_steps = 100e6;
  static constexpr double steps_per_row = 2000;
  static constexpr double most_rows = 1e6;
  static constexpr double rows_per_row = 10;
  /// For steps that are slow, such as those on huge texts.
  static constexpr double most_seconds = 10;
  static constexpr double seconds_per_row = 200e-6;
  static constexpr double most_bytes = 1e9;
  static constexpr double bytes_per_row = 4000;

  /// Checks it against the tables' columns. Throws bad input, or `UnknownName` with the nearest valid name.
  Query(std::string sql, const Catalog& catalog);

  /// Of its result.
  [[nodiscard]] const Names& columns() const { return columns_; }
  /// The columns that it reads, by table. No others are loaded.
  [[nodiscard]] const std::map<std::string, std::set<std::string>>& reads() const { return reads_; }

  [[nodiscard]] Table run(const Catalog& catalog) const;

 private:
  std::string sql_;
  Names columns_;
  std::map<std::string, std::set<std::string>> reads_;
};

/// A name as SQL quotes it.
std::string sql_name(const std::string& name);

/// The numbers of the rows of a table, from 0, that meet an SQL condition.
Rows rows_where(Table table, const std::string& condition);
/// The query behind `rows_where`.
std::string condition_query(const std::string& table, const std::string& condition);

}  // namespace biasgrid
