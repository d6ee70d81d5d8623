#include "table/record_reader.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/formats.hpp"
#include "table/line_reader.hpp"

namespace biasgrid {

namespace {

/// Such as 1.200, 1.200.000 or 1.350,50.
bool has_point_groups(std::string_view field) {
  const auto is_digits = [](std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
  };
  if (field.starts_with('-')) field.remove_prefix(1);
  const size_t comma = field.find(',');
  if (field.find('.') > 3 || field[0] == '0' ||
      (comma != std::string_view::npos && !is_digits(field.substr(comma + 1))))
    return false;
  const auto groups = split(field.substr(0, comma), '.');
  return std::ranges::all_of(groups, is_digits) &&
         std::all_of(groups.begin() + 1, groups.end(), [](const auto& group) { return group.size() == 3; });
}

}  // namespace

std::unique_ptr<RecordReader> RecordReader::open(const std::filesystem::path& path) {
  std::error_code ignored;
  if (exists(path, ignored) && !is_regular_file(path, ignored)) {
    bad_input("{}: is a folder or a pipe, not a file", path.string());
  }
  LineReader lines(path);
  for (std::string line; lines.next(line);) {
    const std::string_view start = trim(line);
    if (start.empty()) continue;
    const bool array = start[0] == '[' && (start.size() == 1 || trim(start.substr(1)).starts_with('{'));
    return start[0] == '{' || array ? open_json(path) : open_csv(path);
  }
  bad_input("{}: the file is empty", path.string());
}

std::optional<size_t> RecordReader::find_column(std::string_view name) const {
  return find_loosely(columns_, name);
}

size_t RecordReader::require_column(std::string_view name) {
  if (const auto column = find_column(name)) return *column;
  for (size_t dot = name.rfind('.'); dot != std::string_view::npos && dot > 0;
       dot = name.rfind('.', dot - 1)) {
    const auto outer = find_column(name.substr(0, dot));
    if (!outer) continue;
    paths_.push_back({*outer, std::string(name.substr(dot + 1))});
    columns_.emplace_back(name);
    return columns_.size() - 1;
  }
  bad_input("{}: no column '{}'{}", path_, name, suggest(name, columns_));
}

bool RecordReader::next(std::vector<std::string>& fields) {
  const size_t own = columns_.size() - paths_.size();
  if (!read(fields)) {
    for (size_t i = 0; i < paths_.size(); ++i) {
      if (!paths_[i].was_found) bad_input("{}: no record has '{}'", path_, columns_[own + i]);
    }
    return false;
  }
  fields.resize(own);
  if (delimiter_ == ';') last_ = fields;
  for (Path& path : paths_) {
    const auto value = json_member(fields[path.column], path.inside);
    path.was_found = path.was_found || value;
    fields.push_back(value.value_or(""));
  }
  return true;
}

bool RecordReader::point_marks_thousands(std::string_view field) const {
  if (marks_.empty()) {
    const auto whole = open(path_);
    marks_.resize(whole->columns().size());
    for (std::vector<std::string> fields; whole->next(fields);) {
      for (size_t i = 0; i < fields.size(); ++i) {
        if (!parse_number(fields[i])) {
          marks_[i].has_decimal_comma = marks_[i].has_decimal_comma || whole->number(fields[i]);
        } else if (!has_point_groups(fields[i])) {
          (fields[i].find('.') == std::string::npos ? marks_[i].has_whole : marks_[i].has_decimal_point) =
              true;
        }
      }
    }
  }
  const Marks& own = marks_[std::min(position_of(last_, field).value_or(0), marks_.size() - 1)];
  if (own.has_decimal_comma != own.has_decimal_point) return own.has_decimal_comma;
  // Points in other columns may be dates or item numbers, which say nothing of 1.200 beside 950.
  const bool has_comma = std::ranges::any_of(marks_, &Marks::has_decimal_comma);
  const bool has_point = std::ranges::any_of(marks_, &Marks::has_decimal_point);
  if (has_comma == has_point || (has_point && own.has_whole))
    bad_input(
        "{}: the point in '{}' may mark thousands or decimals, and the file's other numbers do not say "
        "which; save it without thousands separators, or with commas between fields",
        where(), field);
  return has_comma;
}

std::optional<double> RecordReader::number(std::string_view field) const {
  if (delimiter_ == ';' && has_point_groups(field) && (!parse_number(field) || point_marks_thousands(field)))
    return parse_number(replace_all(replace_all(std::string(field), ".", ""), ",", "."));
  if (const auto plain = parse_number(field)) return plain;
  std::string text = replace_all(std::string(field), "\u2212", "-");
  const size_t comma = text.find(',');
  if (comma == std::string::npos) return parse_number(text);
  // Semicolons separate fields where the comma is the decimal mark. Elsewhere 1,234 could be either.
  const size_t digits_before = comma - (text.starts_with('-') ? 1 : 0);
  const bool may_be_thousands =
      text.size() == comma + 4 && digits_before <= 3 && text[comma - digits_before] != '0';
  if (delimiter_ != ';' && may_be_thousands) return std::nullopt;
  text[comma] = '.';
  return parse_number(text);
}

std::string RecordReader::where() const { return fmt::format("{}:{}", path_, line_); }

std::string loose_name(std::string_view name) {
  std::string loose = replace_all(fold_case(trim(name)), "\u00A0", " ");
  std::ranges::replace_if(loose, [](char c) { return c == ' ' || c == '-'; }, '_');
  return loose;
}

std::optional<size_t> find_loosely(const std::vector<std::string>& names, std::string_view name) {
  if (const auto exact = position_of(names, name)) return exact;
  const std::string wanted = loose_name(name);
  std::optional<size_t> found;
  for (size_t i = 0; i < names.size(); ++i) {
    if (loose_name(names[i]) != wanted) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

bool is_missing_number(std::string_view field) {
  constexpr std::array<std::string_view, 14> marks{"",    "NA",   "NaN",      "nan",      "N/A",
                                                   "n/a", "null", "NULL",     "#N/A",     "None",
                                                   ".",   "-",    "Infinity", "-Infinity"};
  return position_of(marks, field).has_value();
}

std::string_view unless_missing(std::string_view field) {
  return position_of(std::array{"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null"}, field) ? "" : field;
}

std::optional<double> parse_table_number(std::string_view field) {
  if (const auto number = parse_number(field)) return number;
  const auto truth = position_of(std::array{"false", "true"}, ascii_lower(field.substr(0, 6)));
  return truth ? std::optional(static_cast<double>(*truth)) : std::nullopt;
}

}  // namespace biasgrid
