#pragma once

#include <string>
#include <string_view>

#include "table/table.hpp"

namespace biasgrid {

/// `spreadsheet_csv` puts an apostrophe before text that a spreadsheet would run as a formula.
enum class TextFormat { spreadsheet_csv, raw_csv, json_lines };

/// The header line, which JSON Lines does not have.
std::string format_header(const Table& table, TextFormat format);
/// Rows [begin, end) at full precision. A missing number is empty, or null in JSON.
std::string format_rows(const Table& table, TextFormat format, size_t begin, size_t end);
std::string format_table(const Table& table, TextFormat format);
/// Columns lined up for a terminal.
std::string format_aligned(const Table& table);
std::string json_string(std::string_view text);

}  // namespace biasgrid
