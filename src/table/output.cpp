#include "table/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

std::string csv_field(std::string text, TextFormat format) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
  if (formula && format == TextFormat::spreadsheet_csv) text.insert(0, "'");
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  return '"' + replace_all(std::move(text), "\"", "\"\"") + '"';
}

std::string json_value(const Column& column, size_t row) {
  if (column.type == Column::Type::text) return json_string(column.text(row));
  return std::isfinite(column.numbers[row]) ? column.format(row) : "null";
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) >= 0x20) {
      quoted += c;
    } else {
      quoted += c == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  // Some line readers split at these three.
  if (!is_ascii(quoted)) {
    quoted = replace_all(replace_all(quoted, "\u2028", "\\u2028"), "\u2029", "\\u2029");
    quoted = replace_all(quoted, "\xC2\x85", "\\u0085");
  }
  return quoted + '"';
}

std::string format_header(const Table& table, TextFormat format) {
  if (format == TextFormat::json_lines) return "";
  auto names = table.column_names();
  for (auto& name : names) name = csv_field(name, format);
  return join(names, ",") + '\n';
}

std::string format_rows(const Table& table, TextFormat format, size_t begin, size_t end) {
  const bool json = format == TextFormat::json_lines;
  std::string text;
  for (size_t row = begin; row < end; ++row) {
    if (json) text += '{';
    for (const auto& column : table.columns) {
      if (&column != table.columns.data()) text += ',';
      if (json) {
        text.append(json_string(column.name)).append(":").append(json_value(column, row));
      } else {
        text += column.type == Column::Type::text ? csv_field(column.text(row), format) : column.format(row);
      }
    }
    text += json ? "}\n" : "\n";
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
