#include "text/name_table.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"
#include "text/lexicon.hpp"

namespace biasgrid {
namespace {

std::string without_nickname(std::string name) {
  for (const auto& [open, close] : {std::pair<std::string_view, std::string_view>{"\"", "\""},
                                    {"“", "”"},
                                    {"‘", "’"},
                                    {" '", "'"},
                                    {"(", ")"}}) {
    const size_t begin = name.find(open);
    const size_t end = begin == std::string::npos ? begin : name.find(close, begin + open.size());
    if (end != std::string::npos) name.replace(begin, end + close.size() - begin, " ");
  }
  return name;
}

}  // namespace

NameTable::NameTable(const std::filesystem::path& path) : path_(path.string()) {
  const auto reader = RecordReader::open(path);
  const size_t name_column = reader->require_column("name");
  std::vector<size_t> columns;
  for (size_t column = 0; column < reader->columns().size(); ++column) {
    const std::string group = loose_name(reader->columns()[column]);
    if (column == name_column || group.starts_with("unnamed")) continue;
    if (position_of(std::vector<std::string>{"total", "count", "n", "rank", "obs", "id"}, group)) {
      bad_input("{}: the column '{}' is not a group, but would be added to each row's sum; remove it", path_,
                group);
    }
    groups_.push_back(group);
    columns.push_back(column);
  }
  if (groups_.size() < 2)
    bad_input("{}: needs a column for each of at least two groups, such as one named other", path_);
  std::vector<double> counts(columns.size());
  for (std::vector<std::string> fields; reader->next(fields);) {
    for (size_t group = 0; group < columns.size(); ++group) {
      const auto count = reader->number(fields[columns[group]]);
      if (!count || *count < 0) {
        bad_input("{}: {} is '{}', but must be a plain number of at least 0", reader->where(), groups_[group],
                  excerpt(fields[columns[group]]));
      }
      counts[group] = *count;
    }
    for (size_t group = 0; group < columns.size() && reader->has_semicolons(); ++group) {
      const std::string& field = fields[columns[group]];
      const auto is_count = [&](size_t column) {
        return fields[column].size() > 1 && std::ranges::all_of(fields[column], is_digit);
      };
      if (counts[group] < 1 || field.size() < 5 || field[field.size() - 4] != '.' ||
          std::ranges::none_of(columns, is_count))
        continue;
      bad_input("{}: the point in '{}' may mark thousands or decimals; save counts without separators",
                reader->where(), field);
    }
    const std::string name = fold_case(fields[name_column]);
    if (name.empty()) bad_input("{}: the name is empty", reader->where());
    if (name.starts_with("all other") || std::accumulate(counts.begin(), counts.end(), 0.0) == 0) continue;
    add(rows_, name, counts);
    if (!is_ascii(name)) add(plain_rows_, fold_accents(name), counts);
  }
  if (rows_.empty()) bad_input("{}: has no names", path_);
}

void NameTable::add(StringMap<size_t>& rows, const std::string& key, const std::vector<double>& counts) {
  const size_t row = rows.try_emplace(key, totals_.size()).first->second;
  totals_.resize(std::max(totals_.size(), row + 1));
  counts_.resize(totals_.size() * groups_.size());
  for (size_t group = 0; group < counts.size(); ++group) {
    counts_[(row * groups_.size()) + group] += counts[group];
    totals_[row] += counts[group];
  }
}

std::optional<size_t> NameTable::find(std::string_view name) const {
  if (const auto exact = rows_.find(fold_case(name)); exact != rows_.end()) return exact->second;
  const std::string plain = fold_accents(name);
  for (const auto* rows : {&rows_, &plain_rows_}) {
    if (const auto found = rows->find(plain); found != rows->end()) return found->second;
  }
  return std::nullopt;
}

std::optional<size_t> NameTable::find_group(std::string_view group) const {
  const auto column = position_of(groups_, group);
  for (size_t row = 0; column && row < totals_.size(); ++row) {
    if (likelihood(row, *column) > 0) return column;
  }
  return std::nullopt;
}

std::string first_name_of(std::string_view full_name) {
  full_name = trim(full_name);
  if (full_name.find(' ') == std::string_view::npos) return std::string(full_name);
  auto words = split(without_nickname(std::string(full_name)), ' ');
  std::erase(words, "");
  size_t first = 0;
  const auto is_honorific = [](const std::string& word) {
    return (builtin_classes(ascii_lower(word.substr(0, word.find('.')))) & word::honorific) != 0;
  };
  while (first < words.size() && is_honorific(words[first])) ++first;
  if (first == words.size() || (first > 0 && first + 1 == words.size())) return "";
  return words[first].substr(0, words[first].find(','));
}

}  // namespace biasgrid
