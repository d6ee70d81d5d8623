#include "table/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

std::string csv_field(std::string text, TextFormat format) {
  // Most readers of CSV stop at a NUL.
  text = replace_all(std::move(text), std::string_view("\0", 1), "\uFFFD");
  const bool formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  if (formula && format == TextFormat::spreadsheet_csv) text.insert(0, "'");
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  return '"' + replace_all(std::move(text), "\"", "\"\"") + '"';
}

using Json = nlohmann::ordered_json;

Json json_value(const Column& column, size_t row) {
  if (column.type == Column::Type::text) return column.text(row);
  const double number = column.numbers[row];
  return number == std::trunc(number) && std::abs(number) < 1e15 ? Json(static_cast<int64_t>(number))
                                                                 : Json(number);
}

std::string dump(const Json& value) {
  std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (is_ascii(text)) return text;
  // Some line readers split at these three.
  return replace_all(replace_all(replace_all(std::move(text), "\u2028", "\\u2028"), "\u2029", "\\u2029"),
                     "\xC2\x85", "\\u0085");
}

std::string json_lines(const Table& table, size_t begin, size_t end) {
  std::string text;
  Json record;
  for (size_t row = begin; row < end; ++row) {
    for (const auto& column : table.columns) record[column.name] = json_value(column, row);
    text.append(dump(record)).push_back('\n');
  }
  return text;
}

}  // namespace

std::string json_string(std::string_view text) { return dump(text); }

std::string format_header(const Table& table, TextFormat format) {
  if (format == TextFormat::json_lines) return "";
  auto names = table.column_names();
  for (auto& name : names) name = csv_field(name, format);
  return join(names, ",") + '\n';
}

std::string format_rows(const Table& table, TextFormat format, size_t begin, size_t end) {
  if (format == TextFormat::json_lines) return json_lines(table, begin, end);
  std::string text;
  for (size_t row = begin; row < end; ++row) {
    for (const auto& column : table.columns) {
      if (&column != table.columns.data()) text += ',';
      text += column.type == Column::Type::text ? csv_field(column.text(row), format) : column.format(row);
    }
    text += '\n';
  }
  return text;
}

std::string format_table(const Table& table, TextFormat format) {
  return format_header(table, format) + format_rows(table, format, 0, table.rows());
}

std::string format_aligned(const Table& table) {
  std::vector<std::string> lines(table.rows() + 1);
  for (const auto& column : table.columns) {
    std::vector<std::string> cells{column.name};
    for (size_t row = 0; row < table.rows(); ++row) {
      const bool rounded = column.type == Column::Type::number && !std::isnan(column.numbers[row]);
      cells.push_back(rounded ? fmt::format("{:.4g}", column.numbers[row]) : excerpt(column.format(row)));
    }
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t i = 0; i < cells.size(); ++i) {
      lines[i] += column.type == Column::Type::text ? fmt::format("  {:<{}}", cells[i], width)
                                                    : fmt::format("  {:>{}}", cells[i], width);
    }
  }
  for (auto& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + '\n';
}

}  // namespace biasgrid
