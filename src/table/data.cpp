#include "table/data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

[[noreturn]] void not_a_number(const std::string& where, const std::string& column, std::string_view field,
                               bool may_be_factor) {
  bad_input(
      "{}: {} is '{}', which is not a plain number{}", where, column, excerpt(field),
      may_be_factor ? fmt::format("; correct it, or write factor({}) if the values are labels", column) : "");
}

bool is_mostly_numbers(const Column& column) {
  const auto& texts = column.texts.texts();
  const auto has_digit_first = [](const std::string& text) {
    return parse_number(replace_all(text, ",", "")).has_value();
  };
  return std::ranges::count_if(texts, has_digit_first) * 2 > std::ssize(texts);
}

/// One pass over the file. If a column turns out to hold text, it returns that column's position.
std::optional<size_t> read_rows(RecordReader& reader, const WantedColumns& wanted, Data& data,
                                std::vector<std::pair<std::string, std::string>>& first_texts) {
  std::vector<size_t> sources;
  sources.reserve(data.table.columns.size());
  for (const auto& column : data.table.columns) sources.push_back(reader.require_column(column.name));
  for (std::vector<std::string> fields; reader.next(fields);) {
    data.lines.push_back(narrow<uint32_t>(reader.line()));
    for (size_t i = 0; i < sources.size(); ++i) {
      Column& column = data.table.columns[i];
      const std::string& field = fields[sources[i]];
      if (column.type == Column::Type::text) {
        column.add_text(field == "NA" ? std::string_view() : field);
      } else if (const auto number = reader.number(field); number || is_missing_number(field)) {
        column.numbers.push_back(number.value_or(missing));
      } else if (wanted.at(column.name) == Wanted::number) {
        const auto truth = parse_table_number(field);
        if (!truth) not_a_number(reader.where(), column.name, field, false);
        column.numbers.push_back(*truth);
      } else {
        first_texts[i] = {reader.where(), field};
        return i;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Rows Data::all_rows() const {
  Rows rows(narrow<uint32_t>(std::max(table.rows(), lines.size())));
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::string Data::describe_rows(std::span<const uint32_t> rows) const {
  constexpr size_t most_listed = 10;
  std::vector<std::string> numbers;
  for (const uint32_t row : rows.first(std::min(rows.size(), most_listed)))
    numbers.push_back(std::to_string(lines.empty() ? row + 1 : lines[row]));
  return fmt::format(
      "{}{} {}{}", lines.empty() ? "row" : "line", rows.size() > 1 ? "s" : "", join(numbers, ", "),
      rows.size() > most_listed ? fmt::format(" and {} more", with_commas(rows.size() - most_listed)) : "");
}

Data read_data(const std::filesystem::path& path, const WantedColumns& wanted) {
  Data data{.table = {.name = path.string()}};
  for (const auto& [name, type] : wanted)
    data.table.columns.push_back(type == Wanted::text ? text_column(name) : number_column(name));
  std::vector<std::pair<std::string, std::string>> first_texts(wanted.size());
  while (const auto column = read_rows(*RecordReader::open(path), wanted, data, first_texts)) {
    data.table.clear_rows();
    data.lines.clear();
    data.table.columns[*column] = text_column(data.table.columns[*column].name);
  }
  if (data.lines.empty()) bad_input("{}: has a header but no rows", path.string());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Column& column = data.table.columns[i];
    if (wanted.at(column.name) == Wanted::either && is_mostly_numbers(column))
      not_a_number(first_texts[i].first, column.name, first_texts[i].second, true);
    StringMap<std::string> spellings;
    for (const auto& text : column.texts.texts()) {
      const auto [other, is_new] = spellings.emplace(fold_case(text), text);
      if (is_new) continue;
      warn("{}: {} has both '{}' and '{}', which count as different levels", path.string(), column.name,
           excerpt(other->second), excerpt(text));
      break;
    }
  }
  return data;
}

Data select_data(const Table& table, const WantedColumns& wanted) {
  Data data{.table = {.name = table.name}};
  for (const auto& [name, type] : wanted) {
    const Column& source = table[name];
    std::vector<double> numbers;
    for (const auto& text : source.texts.texts()) {
      // True and False are levels, unless a number is asked for.
      const auto number = type == Wanted::number ? parse_table_number(text) : parse_number(text);
      if (number || is_missing_number(text)) {
        numbers.push_back(number.value_or(missing));
      } else if (type == Wanted::number) {
        not_a_number(table.name, name, text, false);
      }
    }
    if (source.type != Column::Type::text || type == Wanted::text || numbers.size() < source.texts.size()) {
      data.table.columns.push_back(source);
      continue;
    }
    Column& column = data.table.columns.emplace_back(number_column(name));
    column.numbers.reserve(source.size());
    for (const uint32_t code : source.codes) column.numbers.push_back(numbers[code]);
  }
  return data;
}

Rows complete_rows(const Data& data, Rows rows, const std::vector<std::string>& columns, bool warns) {
  for (const auto& name : columns) {
    const Column& column = data.table[name];
    Rows dropped;
    std::erase_if(rows,
                  [&](uint32_t row) { return is_missing(column, row) && (dropped.push_back(row), true); });
    if (rows.empty())
      bad_input("{}: no rows are left, since {} is missing in all that remain", data.table.name, name);
    if (dropped.empty() || !warns) continue;
    warn("{}: {} row{} dropped, where {} is missing: {}", data.table.name, with_commas(dropped.size()),
         dropped.size() == 1 ? " is" : "s are", name, data.describe_rows(dropped));
  }
  return rows;
}

std::vector<std::string> names_of(const WantedColumns& wanted) {
  std::vector<std::string> names;
  names.reserve(wanted.size());
  for (const auto& [name, type] : wanted) names.push_back(name);
  return names;
}

}  // namespace biasgrid
