#include "table/verbs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <span>
#include "base/error.hpp"
#include "base/strings.hpp"

namespace biasgrid {

Names operator+(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Names words_of(std::string_view text) {
  Names words = split(text, ' ');
  std::erase(words, "");
  return words;
}

Table schema_of(std::string name, const Names& columns) {
  Table table{std::move(name)};
  for (const auto& column : columns) table.columns.push_back(number_column(column));
  return table;
}

Table named(std::string name, Table table) {
  table.name = std::move(name);
  return table;
}

const Table* find_table(const Tables& tables, std::string_view name) {
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found == tables.end() ? nullptr : &*found;
}

const Table& table_named(const Tables& tables, std::string_view name) {
  const Table* found = find_table(tables, name);
  if (found == nullptr) fail("there is no table {}", name);
  return *found;
}

Rows all_rows(const Table& table) {
  Rows rows(narrow<uint32_t>(table.rows()));
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

bool is_missing(const Column& column, size_t row) {
  return column.type == Column::Type::text ? column.text(row).empty() : !std::isfinite(column.numbers[row]);
}

Rows rows_with(const Table& table, Rows rows, const Names& columns) {
  for (const auto& name : columns)
    std::erase_if(rows, [&column = table[name]](uint32_t row) { return is_missing(column, row); });
  return rows;
}

std::vector<double> values_in(const Column& column, const Rows& rows) {
  std::vector<double> values;
  for (const uint32_t row : rows) {
    if (!is_missing(column, row)) values.push_back(column.numbers[row]);
  }
  return values;
}

Table take_rows(const Table& table, const Rows& rows) {
  Table taken{table.name};
  for (const auto& source : table.columns) {
    Column& column = taken.columns.emplace_back(Column{.name = source.name, .type = source.type});
    for (const uint32_t row : rows) {
      if (source.type == Column::Type::text) {
        column.add_text(source.text(row));
      } else {
        column.numbers.push_back(source.numbers[row]);
      }
    }
  }
  return taken;
}

Table take_columns(const Table& table, const Names& columns) {
  Table taken{table.name};
  for (const auto& name : columns) taken.columns.push_back(table[name]);
  return taken;
}

void add_rows(Table& target, const Table& part) {
  constexpr uint32_t unseen = UINT32_MAX;
  for (size_t i = 0; i < part.columns.size(); ++i) {
    const Column& source = part.columns[i];
    if (i == target.columns.size()) target.columns.push_back({.name = source.name, .type = source.type});
    Column& column = target.columns[i];
    column.numbers.insert(column.numbers.end(), source.numbers.begin(), source.numbers.end());
    std::vector<uint32_t> codes(source.texts.size(), unseen);
    for (const uint32_t code : source.codes) {
      if (codes[code] == unseen) codes[code] = column.texts.add(source.texts[code]);
      column.codes.push_back(codes[code]);
    }
  }
}

void append_tables(Tables& all, const Row& key, const Tables& part) {
  const auto rows_before = static_cast<double>(all.empty() ? 0 : all[0].rows());
  for (const Table& table : part) {
    auto target = std::ranges::find(all, table.name, &Table::name);
    if (target == all.end()) target = all.insert(target, {.name = table.name});
    const bool points_at_rows = table.name == "replicates";
    target->append(points_at_rows ? Row() : key, table);
    for (size_t row = target->rows() - table.rows(); points_at_rows && row < target->rows(); ++row)
      target->columns[0].numbers[row] += rows_before;
  }
}

void sort_texts(Column& column) {
  const auto places = column.texts.sorted_places();
  for (uint32_t& code : column.codes) code = places[code];
  Names texts = column.texts.texts();
  std::ranges::sort(texts);
  column.texts = {};
  for (const auto& text : texts) column.texts.add(text);
}

Table renamed(Table table, const Names& columns) {
  for (size_t i = 0; i < columns.size(); ++i) table.columns.at(i).name = columns[i];
  return table;
}

Table one_row(std::string name, const Row& row) {
  Table table{std::move(name)};
  table.add_row(row);
  return table;
}

Rows sorted_rows(const Table& table, const Names& columns) {
  const size_t width = columns.size();
  std::vector<double> keys(table.rows() * width);
  for (size_t i = 0; i < width; ++i) {
    const Column& column = table[columns[i]];
    const auto places = column.texts.sorted_places();
    for (size_t row = 0; row < table.rows(); ++row) {
      const double key = column.type == Column::Type::text ? places[column.codes[row]] : column.numbers[row];
      keys[(row * width) + i] = std::isnan(key) ? HUGE_VAL : key;
    }
  }
  Rows rows = all_rows(table);
  const auto key_of = [&](uint32_t row) { return std::span(keys).subspan(row * width, width); };
  std::ranges::stable_sort(rows, [&](uint32_t a, uint32_t b) {
    return std::ranges::lexicographical_compare(key_of(a), key_of(b));
  });
  return rows;
}

}  // namespace biasgrid
