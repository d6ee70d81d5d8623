#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <utility>
#include "base/hash.hpp"
#include "base/hash_index.hpp"
#include "base/missing.hpp"

namespace biasgrid {

using Names = std::vector<std::string>;

/// Numbers distinct texts in order of first appearance.
class Dictionary {
 public:
  uint32_t add(std::string_view text);
  [[nodiscard]] std::optional<uint32_t> find(std::string_view text) const;
  [[nodiscard]] const std::string& operator[](size_t code) const { return texts_[code]; }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }
  [[nodiscard]] size_t size() const { return texts_.size(); }
  /// For each code, its place when the texts are in byte order.
  [[nodiscard]] std::vector<uint32_t> sorted_places() const;
  void fields(auto& io) {
    io(texts_);
    while (index_.size() < texts_.size()) index_.add(hash_bytes(texts_[index_.size()]));
  }

 private:
  std::vector<std::string> texts_;
  HashIndex index_;
};

/// A column of numbers (NaN where missing), whole numbers, or texts held as codes.
struct Column {
  enum class Type { number, integer, text };

  std::string name;
  Type type = Type::number;
  std::vector<double> numbers;
  std::vector<uint32_t> codes;
  Dictionary texts;

  [[nodiscard]] size_t size() const { return type == Type::text ? codes.size() : numbers.size(); }
  void add_text(std::string_view text) { codes.push_back(texts.add(text)); }
  [[nodiscard]] const std::string& text(size_t row) const { return texts[codes[row]]; }
  /// Any value as text, at full precision.
  [[nodiscard]] std::string format(size_t row) const;
  void fields(auto& io) { io(name, type, numbers, codes, texts); }
};

/// It knows `texts` from the start, with these codes.
Column text_column(std::string name, const Names& texts = {});
Column integer_column(std::string name);
Column number_column(std::string name);

/// One value of a row, whose type sets the type of its column.
struct Field {
  Field(std::string column, std::string_view text) : name(std::move(column)), value(std::string(text)) {}
  Field(std::string column, double number) : name(std::move(column)), value(number) {}
  template <std::integral Whole>
  Field(std::string column, Whole number) : name(std::move(column)), value(static_cast<int64_t>(number)) {}

  std::string name;
  std::variant<double, int64_t, std::string> value;
};

using Row = std::vector<Field>;
Row operator+(Row first, const Row& second);

struct Table {
  std::string name;
  std::vector<Column> columns;

  [[nodiscard]] size_t rows() const { return columns.empty() ? 0 : columns[0].size(); }
  [[nodiscard]] const Column* find(std::string_view column) const;
  [[nodiscard]] const Column& operator[](std::string_view column) const;
  [[nodiscard]] Column& operator[](std::string_view column) {
    return const_cast<Column&>(std::as_const(*this)[column]);
  }
  [[nodiscard]] Names column_names() const;
  /// The first row sets the columns, and later rows have the same.
  void add_row(const Row& row);
  [[nodiscard]] Row row(size_t index) const;
  /// Removes the rows but keeps the columns and their codes.
  void clear_rows();
  /// Adds the rows of `part`, each after the values of `key`.
  void append(const Row& key, const Table& part);
  void fields(auto& io) { io(name, columns); }
};

/// A table without rows, whose columns are those of `example`.
Table empty_table(std::string name, const Row& example);
/// Adds a column with the same text in every row.
void add_constant(Table& table, std::string column, std::string_view text);
/// Removes all other columns.
void keep_columns(Table& table, const std::vector<std::string>& names);

}  // namespace biasgrid
