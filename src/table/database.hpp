#pragma once

#include <sqlite3.h>

#include <memory>
#include <string>

#include "table/catalog.hpp"

namespace biasgrid {

/// A SQLite database in memory, for `Query` alone.
class Database {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Database();
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

  /// Null if it is not valid. `rest` gets what follows the first statement.
  [[nodiscard]] Statement prepare(const std::string& sql, const char** rest = nullptr) const;

  /// Makes an empty table with the columns of `schema`. Those in `numeric` compare as numbers.
  void declare(const Table& schema, const Names& numeric = {});
  /// Makes the table and fills these columns. Returns the number of rows.
  size_t load(const Catalog& catalog, const std::string& name, Names columns);

  /// Steps through a statement. Throws if it fails, or gives more than `most_rows` or `most_bytes`.
  [[nodiscard]] static Table collect(sqlite3_stmt* statement, double most_rows, double most_bytes);

 private:
  void execute(const std::string& sql);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

}  // namespace biasgrid
