#pragma once

#include <string>
#include <vector>

#include "table/table.hpp"

namespace biasgrid {

// What is done to whole tables. Grouping is in groups.hpp, and joins are SQL's, in query.hpp.

using Tables = std::vector<Table>;
/// Positions of rows in a table.
using Rows = std::vector<uint32_t>;

Names operator+(Names first, const Names& second);
/// The words of a text, as a short way to list columns.
Names words_of(std::string_view text);

/// A table that only says which columns there will be.
Table schema_of(std::string name, const Names& columns);
Table named(std::string name, Table table);
/// With these names for its columns, in their order.
Table renamed(Table table, const Names& columns);
Table one_row(std::string name, const Row& row);

const Table* find_table(const Tables& tables, std::string_view name);
const Table& table_named(const Tables& tables, std::string_view name);

Rows all_rows(const Table& table);
bool is_missing(const Column& column, size_t row);
/// Those of `rows` that have a value in every one of the columns.
Rows rows_with(const Table& table, Rows rows, const Names& columns);
/// The numbers in these rows, but for the missing ones.
std::vector<double> values_in(const Column& column, const Rows& rows);

/// The rows in the order of these columns: numbers ascending with missing ones last, and texts in byte order.
Rows sorted_rows(const Table& table, const Names& columns);

/// These rows, in this order.
Table take_rows(const Table& table, const Rows& rows);
/// These columns, in this order.
Table take_columns(const Table& table, const Names& columns);
/// Adds the rows of a table that has the same columns. An empty target takes its columns too.
void add_rows(Table& target, const Table& part);
/// Appends each table's rows to the table of its name, after `key`. The `row` of a table named `replicates`
/// keeps pointing at its estimate in the first table.
void append_tables(Tables& all, const Row& key, const Tables& part);

/// Renumbers a text column so that its codes follow the byte order of its texts.
void sort_texts(Column& column);

}  // namespace biasgrid
