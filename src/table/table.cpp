#include "table/table.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace biasgrid {

uint32_t Dictionary::add(std::string_view text) {
  if (const auto code = find(text)) return *code;
  const auto code = narrow<uint32_t>(texts_.size());
  index_.add(hash_bytes(texts_.emplace_back(text)));
  return code;
}

std::optional<uint32_t> Dictionary::find(std::string_view text) const {
  return index_.find(hash_bytes(text), [&](uint32_t code) { return texts_[code] == text; });
}

std::vector<uint32_t> Dictionary::sorted_places() const {
  std::vector<uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return texts_[a] < texts_[b]; });
  std::vector<uint32_t> places(size());
  for (uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

std::string Column::format(size_t row) const {
  return type == Type::text ? text(row) : format_number(numbers[row]);
}

Column text_column(std::string name, const Names& texts) {
  Column column{.name = std::move(name), .type = Column::Type::text};
  for (const auto& text : texts) column.texts.add(text);
  return column;
}

Column integer_column(std::string name) { return {.name = std::move(name), .type = Column::Type::integer}; }
Column number_column(std::string name) { return {.name = std::move(name), .type = Column::Type::number}; }

Row operator+(Row first, const Row& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const Column* Table::find(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

const Column& Table::operator[](std::string_view column) const {
  const Column* found = find(column);
  if (found == nullptr) bad_input("{}: no column '{}'{}", name, column, suggest(column, column_names()));
  return *found;
}

std::vector<std::string> Table::column_names() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& column : columns) names.push_back(column.name);
  return names;
}

void Table::add_row(const Row& row) {
  const auto type_of = [](const Field& field) { return static_cast<Column::Type>(field.value.index()); };
  if (columns.empty()) {
    for (const auto& field : row) columns.push_back({.name = field.name, .type = type_of(field)});
  }
  if (row.size() != columns.size()) fail("a row does not fit the table {}", name);
  for (size_t i = 0; i < row.size(); ++i) {
    Column& column = columns[i];
    const auto& value = row[i].value;
    if (column.name != row[i].name || column.type != type_of(row[i])) {
      fail("the value {} does not fit the table {}", row[i].name, name);
    }
    if (const auto* text = std::get_if<std::string>(&value)) {
      column.add_text(*text);
    } else {
      const auto* whole = std::get_if<int64_t>(&value);
      column.numbers.push_back(whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value));
    }
  }
}

Row Table::row(size_t index) const {
  Row values;
  for (const auto& column : columns) {
    if (column.type == Column::Type::text) {
      values.emplace_back(column.name, column.text(index));
    } else if (column.type == Column::Type::integer) {
      values.emplace_back(column.name, static_cast<int64_t>(column.numbers[index]));
    } else {
      values.emplace_back(column.name, column.numbers[index]);
    }
  }
  return values;
}

void Table::clear_rows() {
  for (auto& column : columns) {
    column.numbers.clear();
    column.codes.clear();
  }
}

void Table::append(const Row& key, const Table& part) {
  Table keys;
  keys.add_row(key);
  if (columns.empty()) {
    for (const Table* source : {&std::as_const(keys), &part}) {
      for (const auto& column : source->columns) {
        if (find(column.name) != nullptr)
          bad_input("the results have a column '{}' of their own; rename yours", column.name);
        columns.push_back({.name = column.name, .type = column.type});
      }
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool is_key = i < key.size();
    const Column& source = is_key ? keys.columns[i] : part.columns.at(i - key.size());
    for (size_t row = 0; row < part.rows(); ++row) {
      if (source.type == Column::Type::text) {
        columns[i].add_text(source.text(is_key ? 0 : row));
      } else {
        columns[i].numbers.push_back(source.numbers[is_key ? 0 : row]);
      }
    }
  }
}

void keep_columns(Table& table, const std::vector<std::string>& names) {
  std::erase_if(table.columns, [&](const Column& column) { return !position_of(names, column.name); });
}

Table empty_table(std::string name, const Row& example) {
  Table table{std::move(name)};
  for (const auto& field : example)
    table.columns.push_back({.name = field.name, .type = static_cast<Column::Type>(field.value.index())});
  return table;
}

void add_constant(Table& table, std::string column, std::string_view text) {
  Column constant = text_column(std::move(column));
  constant.codes.assign(table.rows(), constant.texts.add(text));
  table.columns.push_back(std::move(constant));
}

}  // namespace biasgrid
