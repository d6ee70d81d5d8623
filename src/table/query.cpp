#include "table/query.hpp"

#include <ctime>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "table/database.hpp"

namespace biasgrid {
namespace {

using Reads = std::map<std::string, std::set<std::string>>;

/// Lets SQLite compile nothing but reading, and notes what is read.
struct Guard {
  Reads reads;
  std::string refusal;

  static int decide(void* self, int action, const char* first, const char* second, const char* /*database*/,
                    const char* /*view*/) {
    Guard& guard = *static_cast<Guard*>(self);
    if (action == SQLITE_READ) guard.reads[first].insert(second);
    if (action == SQLITE_READ || action == SQLITE_SELECT || action == SQLITE_RECURSIVE) return SQLITE_OK;
    if (action == SQLITE_FUNCTION) {
      constexpr std::array unrepeatable{"random",       "randomblob",   "load_extension",
                                        "current_date", "current_time", "current_timestamp"};
      if (!position_of(unrepeatable, ascii_lower(second))) return SQLITE_OK;
      guard.refusal =
          fmt::format("{} is not allowed, since a recipe must give the same table every time", second);
    } else if (action == SQLITE_ATTACH) {
      guard.refusal = "a query cannot attach or open a file; it must be one read-only SELECT";
    } else {
      guard.refusal = "a query cannot write or change anything; it must be one read-only SELECT";
    }
    return SQLITE_DENY;
  }
};

/// Stops a query that has used up its steps or its time.
struct Budget {
  static constexpr int steps_between_checks = 50;
  /// Reading the clock costs as much as many steps.
  static constexpr int checks_between_clocks = 16;

  double steps;
  double seconds;
  double taken = 0;
  int checks = 0;
  std::clock_t start = std::clock();
  std::string refusal;

  static int check(void* self) {
    Budget& budget = *static_cast<Budget*>(self);
    budget.taken += steps_between_checks;
    if (budget.taken > budget.steps) budget.refusal = with_commas(std::llround(budget.steps)) + " steps";
    if (++budget.checks % checks_between_clocks == 0 &&
        static_cast<double>(std::clock() - budget.start) > budget.seconds * CLOCKS_PER_SEC)
      budget.refusal = fmt::format("{:.0f} seconds", budget.seconds);
    return budget.refusal.empty() ? 0 : 1;
  }
};

/// SQLite's complaint, with the nearest valid name if it is about an unknown one.
[[noreturn]] void explain(const std::string& complaint, const Catalog& catalog, const Names& named_tables) {
  const auto after = [&](std::string_view start) {
    const std::string name = complaint.substr(start.size(), complaint.find(" - should") - start.size());
    return replace_all(name.substr(name.rfind('.') + 1), "\"", "");
  };
  if (complaint.starts_with("no such table: ")) static_cast<void>(catalog[after("no such table: ")]);
  if (!complaint.starts_with("no such column: ")) bad_input("not a valid query: {}", complaint);
  const std::string name = after("no such column: ");
  Names known;
  for (const auto& table : named_tables) known = known + catalog[table].column_names();
  throw UnknownName(name, fmt::format("there is no column '{}'{}{}", name, suggest(name, known),
                                      complaint.ends_with('?') ? " (a text goes in 'single quotes')" : ""));
}

}  // namespace

std::string sql_name(const std::string& name) { return '"' + replace_all(name, "\"", "\"\"") + '"'; }

Query::Query(std::string sql, const Catalog& catalog) : sql_(std::move(sql)) {
  Database database;
  Names tables = catalog.names();
  std::erase_if(tables, [lower = ascii_lower(sql_)](const std::string& name) {
    return lower.find(ascii_lower(replace_all(name, "\"", "\"\""))) == std::string::npos;
  });
  for (const auto& name : tables) database.declare(catalog[name]);

  Guard guard;
  sqlite3_set_authorizer(database.handle(), Guard::decide, &guard);
  const char* rest = nullptr;
  const auto statement = database.prepare(sql_, &rest);
  if (!guard.refusal.empty()) bad_input("{}", guard.refusal);
  if (sqlite3_errcode(database.handle()) != SQLITE_OK)
    explain(sqlite3_errmsg(database.handle()), catalog, tables);
  if (!statement || sqlite3_stmt_readonly(statement.get()) == 0 ||
      sqlite3_stmt_isexplain(statement.get()) != 0 || sqlite3_column_count(statement.get()) == 0)
    bad_input("a query must be one read-only SELECT");
  if (database.prepare(rest) || sqlite3_errcode(database.handle()) != SQLITE_OK)
    bad_input("a query must be one read-only SELECT, but a second statement follows it");

  for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
    const std::string name = sqlite3_column_name(statement.get(), i);
    if (name.empty() || position_of(columns_, name))
      bad_input("the query gives two columns the name '{}'; rename one with AS", name);
    columns_.push_back(name);
  }
  for (const auto& [table, columns] : guard.reads) {
    if (ascii_lower(table).starts_with("pragma_"))
      bad_input("a query must be one read-only SELECT of tables");
    const auto known = std::ranges::find(tables, ascii_lower(table), ascii_lower);
    if (known == tables.end()) continue;
    std::set<std::string>& read = reads_[*known];
    for (const auto& column : columns) {
      if (catalog[*known].find(column) != nullptr) read.insert(column);
    }
  }
  // SQLite does not report the columns that a join compares by name.
  const std::string lower = ascii_lower(sql_);
  const bool is_natural = lower.find("natural") != std::string::npos;
  if (!is_natural && lower.find("using") == std::string::npos) return;
  for (const auto& table : tables) {
    for (const auto& column : catalog[table].column_names()) {
      if (is_natural || lower.find(ascii_lower(column)) != std::string::npos) reads_[table].insert(column);
    }
  }
}

Table Query::run(const Catalog& catalog) const {
  Database database;
  double rows = 0;
  for (const auto& [table, columns] : reads_)
    rows += static_cast<double>(database.load(catalog, table, {columns.begin(), columns.end()}));
  Guard guard;
  sqlite3_set_authorizer(database.handle(), Guard::decide, &guard);
  const auto statement = database.prepare(sql_);
  if (!statement) explain(sqlite3_errmsg(database.handle()), catalog, {});

  Budget budget{.steps = most_steps + (steps_per_row * rows),
                .seconds = most_seconds + (seconds_per_row * rows)};
  sqlite3_progress_handler(database.handle(), Budget::steps_between_checks, Budget::check, &budget);
  const double bytes = most_bytes + (bytes_per_row * rows);
  // The limit is the process's, so it is lifted again.
  sqlite3_hard_heap_limit64(sqlite3_memory_used() + std::llround(bytes));
  const std::shared_ptr<void> lift(nullptr, [](void*) { sqlite3_hard_heap_limit64(0); });
  try {
    return Database::collect(statement.get(), most_rows + (rows_per_row * rows), bytes);
  } catch (const Error&) {
    if (budget.refusal.empty()) throw;
    bad_input("the query was stopped after {}, which is the limit; does it end?", budget.refusal);
  }
}

std::string condition_query(const std::string& table, const std::string& condition) {
  return fmt::format("SELECT rowid - 1 FROM {} WHERE ({}\n) ORDER BY rowid", sql_name(table), condition);
}

Rows rows_where(Table table, const std::string& condition) {
  const std::string sql = condition_query(table.name, condition);
  Catalog catalog;
  catalog.add(std::move(table));
  const Table found = Query(sql, catalog).run(catalog);
  return {found.columns[0].numbers.begin(), found.columns[0].numbers.end()};
}

}  // namespace biasgrid
