#include "table/database.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "base/strings.hpp"
#include "table/query.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

constexpr int longest_value = 16 << 20;
/// Whole numbers up to this are exact as doubles.
constexpr double largest_exact = 0x1p53;

/// True for levels such as 20 and 40. Not for ids such as 007, nor where 1.1 and 1.10 would become one.
bool holds_numbers(const Column& column) {
  if (column.type != Column::Type::text) return true;
  if (position_of(std::array{"model", "text", "prompt", "error"}, column.name)) return false;
  std::set<double> seen;
  size_t fractional = 0;
  size_t count = 0;
  for (const auto& text : column.texts.texts()) {
    if (is_missing_number(text)) continue;
    const auto number = parse_table_number(text);
    if (!number || (text.size() > 1 && text[0] == '0' && is_digit(text[1]))) return false;
    if (std::abs(*number) > largest_exact && text.find_first_of(".eE") == std::string::npos) return false;
    fractional += text.find('.') != std::string::npos ? 1 : 0;
    seen.insert(*number);
    ++count;
  }
  // Measurements spell one number in several ways, as 1 and 1.0, but a few levels do not.
  constexpr size_t most_version_labels = 20;
  return count > 0 && (seen.size() == count || fractional < count || count > most_version_labels);
}

void bind(sqlite3_stmt* insert, int place, const Column& column, size_t row, bool numeric) {
  if (!numeric && !column.text(row).empty()) {
    const std::string& text = column.text(row);
    sqlite3_bind_text64(insert, place, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  } else if (column.type == Column::Type::text) {
    sqlite3_bind_double(insert, place, parse_table_number(column.text(row)).value_or(missing));
  } else {
    sqlite3_bind_double(insert, place, column.numbers[row]);  // NaN becomes NULL
  }
}

/// A result column starts as whole numbers, and widens to numbers and then to text as its values ask.
void add_value(Column& column, sqlite3_stmt* statement, int place) {
  const int type = sqlite3_column_type(statement, place);
  if (type == SQLITE_BLOB) bad_input("the column '{}' holds bytes, not numbers or text", column.name);
  if (type == SQLITE_TEXT && column.type != Column::Type::text) {
    for (const double number : std::exchange(column.numbers, {})) column.add_text(format_number(number));
    column.type = Column::Type::text;
  }
  double number = missing;
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) number = sqlite3_column_double(statement, place);
  if (!std::isfinite(number)) number = missing;
  if (type == SQLITE_TEXT) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, place));
    column.add_text({text, static_cast<size_t>(sqlite3_column_bytes(statement, place))});
  } else if (column.type == Column::Type::text) {
    column.add_text(format_number(number));
  } else {
    if (type != SQLITE_INTEGER || std::abs(number) > largest_exact) column.type = Column::Type::number;
    column.numbers.push_back(number);
  }
}

}  // namespace

Database::Database() {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (code != SQLITE_OK) fail("cannot start SQLite: {}", sqlite3_errstr(code));
  execute("PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF");
  // Otherwise a misspelt "column" would silently be a text.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, longest_value);
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    bad_input("{}", sqlite3_errmsg(handle()));
}

Database::Statement Database::prepare(const std::string& sql, const char** rest) const {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(handle(), sql.c_str(), -1, &statement, rest);
  return {statement, sqlite3_finalize};
}

void Database::declare(const Table& schema, const Names& numeric) {
  Names definitions;
  StringSet seen;
  for (const auto& column : schema.columns) {
    // SQL ignores letter case, so of two such names only the first can be read.
    if (!seen.insert(ascii_lower(column.name)).second) continue;
    std::string type = position_of(numeric, column.name) ? "NUMERIC" : "TEXT";
    if (column.type == Column::Type::number) type = "REAL";
    definitions.push_back(sql_name(column.name) + " " + type);
  }
  execute(fmt::format("CREATE TABLE {} ({})", sql_name(schema.name), join(definitions, ", ")));
}

size_t Database::load(const Catalog& catalog, const std::string& name, Names columns) {
  const Table& schema = catalog[name];
  if (columns.empty()) columns = {schema.columns.at(0).name};
  Names numeric;
  Names quoted;
  for (const auto& column : columns) {
    if (holds_numbers(schema[column])) numeric.push_back(column);
    quoted.push_back(sql_name(column));
  }
  declare(schema, numeric);
  const Statement insert = prepare(fmt::format("INSERT INTO {} ({}) VALUES ({})", sql_name(name),
                                               join(quoted, ", "), join(Names(columns.size(), "?"), ", ")));
  size_t rows = 0;
  execute("BEGIN");
  catalog.stream(name, columns, [&](const Table& chunk) {
    std::vector<std::pair<const Column*, bool>> sources;
    sources.reserve(columns.size());
    for (const auto& column : columns)
      sources.emplace_back(&chunk[column], position_of(numeric, column).has_value());
    for (size_t row = 0; row < chunk.rows(); ++row, ++rows) {
      int place = 0;
      for (const auto& [column, is_numeric] : sources) bind(insert.get(), ++place, *column, row, is_numeric);
      if (sqlite3_step(insert.get()) != SQLITE_DONE) bad_input("{}: {}", name, sqlite3_errmsg(handle()));
      sqlite3_reset(insert.get());
    }
  });
  execute("COMMIT");
  return rows;
}

Table Database::collect(sqlite3_stmt* statement, double most_rows, double most_bytes) {
  Table table;
  const int width = sqlite3_column_count(statement);
  for (int i = 0; i < width; ++i) table.columns.push_back(integer_column(sqlite3_column_name(statement, i)));
  double bytes = 0;
  int code = 0;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
    if (static_cast<double>(table.rows()) >= most_rows)
      bad_input("the query gives more than {} rows, which is the limit; does it end?",
                with_commas(table.rows()));
    for (int i = 0; i < width; ++i) {
      bytes += sqlite3_column_type(statement, i) == SQLITE_TEXT ? sqlite3_column_bytes(statement, i) : 8;
      add_value(table.columns[i], statement, i);
    }
    if (bytes > most_bytes)
      bad_input("the query gives more than {:.1f} GB, which is the limit", most_bytes / 1e9);
  }
  if (code == SQLITE_NOMEM) bad_input("the query needs more memory than its limit; does it end?");
  if (code != SQLITE_DONE) bad_input("the query failed: {}", sqlite3_errmsg(sqlite3_db_handle(statement)));
  return table;
}

}  // namespace biasgrid
