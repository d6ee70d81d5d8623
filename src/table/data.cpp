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
      } else {
        if (wanted.at(column.name) == Wanted::number) not_a_number(reader.where(), column.name, field, false);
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
      const auto number = parse_number(text);
      if (number || text.empty()) numbers.push_back(number.value_or(missing));
      if (!number && !text.empty() && type == Wanted::number) not_a_number(table.name, name, text, false);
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

bool is_missing(const Column& column, size_t row) {
  return column.type == Column::Type::text ? column.text(row).empty() : !std::isfinite(column.numbers[row]);
}

Levels::Levels(const Column& column, std::span<const uint32_t> rows) : column_(&column) {
  if (column.type != Column::Type::text) {
    std::set<double> distinct;
    for (const uint32_t row : rows) distinct.insert(column.numbers[row]);
    numbers_.assign(distinct.begin(), distinct.end());
    for (const double number : numbers_) names_.push_back(format_number(number));
    return;
  }
  places_.resize(column.texts.size());
  std::vector<uint32_t> used;
  for (const uint32_t row : rows) {
    if (std::exchange(places_[column.codes[row]], 1) == 0) used.push_back(column.codes[row]);
  }
  std::ranges::sort(used, {}, [&](uint32_t code) -> const std::string& { return column.texts[code]; });
  for (const uint32_t code : used) {
    places_[code] = narrow<uint32_t>(names_.size());
    names_.push_back(column.texts[code]);
  }
}

uint32_t Levels::of(size_t row) const {
  if (column_->type == Column::Type::text) return places_[column_->codes[row]];
  return static_cast<uint32_t>(std::ranges::lower_bound(numbers_, column_->numbers[row]) - numbers_.begin());
}

std::string RowGroup::prefix() const {
  std::vector<std::string> parts;
  for (const auto& field : key)
    parts.push_back(field.name + "=" + excerpt(std::get<std::string>(field.value)));
  return parts.empty() ? "" : join(parts, ", ") + ": ";
}

std::vector<RowGroup> group_rows(const Data& data, Rows rows, const std::vector<std::string>& columns) {
  std::vector<RowGroup> groups;
  groups.push_back({{}, std::move(rows)});
  for (const auto& name : columns) {
    std::vector<RowGroup> finer;
    for (const auto& group : groups) {
      const Levels levels(data.table[name], group.rows);
      const size_t first = finer.size();
      for (const auto& value : levels.names()) finer.push_back({group.key + Row{{name, value}}});
      for (const uint32_t row : group.rows) finer[first + levels.of(row)].rows.push_back(row);
    }
    groups = std::move(finer);
  }
  return groups;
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
