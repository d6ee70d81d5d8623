#include "text/name_table.hpp"

#include <algorithm>
#include <numeric>

#include <map>
#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"
#include "table/table.hpp"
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

const Names totals{"total", "count", "n", "obs"};
const Names other_columns{"rank", "id", "prop100k", "cum_prop100k", "year"};

std::optional<size_t> find_any(const RecordReader& reader, const Names& names) {
  for (const auto& name : names) {
    if (const auto column = reader.find_column(name)) return column;
  }
  return std::nullopt;
}

/// Where a table's groups are, and how a record gives their counts.
class Layout {
 public:
  explicit Layout(RecordReader& reader)
      : reader_(reader),
        total_(find_any(reader, totals)),
        sex_(total_ ? find_any(reader, {"sex", "gender"}) : std::nullopt) {
    const auto named = find_any(reader, {"name", "firstname", "first_name"});
    name = named ? *named : reader.require_column("name");
    for (size_t column = 0; column < reader.columns().size() && !sex_; ++column) {
      const std::string group = usual_group(reader.columns()[column]);
      if (column == name || group.starts_with("unnamed") || position_of(totals, group) ||
          position_of(other_columns, group))
        continue;
      if (position_of(groups, group)) bad_input("{}: two columns are the group {}", reader.path(), group);
      groups.push_back(group);
      columns_.push_back(column);
    }
    if (sex_) groups = {"female", "male"};
  }

  /// Shares are multiplied by the row's total, if there is one.
  void count(const Names& fields, std::vector<double>& counts) const {
    counts.assign(groups.size(), 0);
    for (size_t group = 0; group < columns_.size(); ++group) counts[group] = number(fields, columns_[group]);
    if (sex_) {
      const auto group = position_of(groups, usual_group(fields[*sex_]));
      if (!group)
        bad_input("{}: the sex is '{}', but must be F or M", reader_.where(), excerpt(fields[*sex_]));
      counts[*group] = 1;
    }
    const double sum = std::accumulate(counts.begin(), counts.end(), 0.0);
    if (!total_ || sum == 0) return;
    const double total = number(fields, *total_);
    for (double& each : counts) each *= total / sum;
  }

  size_t name = 0;
  Names groups;

 private:
  [[nodiscard]] double number(const Names& fields, size_t column) const {
    const auto value = reader_.number(fields[column]);
    if (!value || *value < 0)
      bad_input("{}: {} is '{}', but must be a plain number of at least 0", reader_.where(),
                loose_name(reader_.columns()[column]), excerpt(fields[column]));
    return *value;
  }

  const RecordReader& reader_;
  std::optional<size_t> total_;
  std::optional<size_t> sex_;
  std::vector<size_t> columns_;
};

}  // namespace

std::string usual_group(std::string_view column) {
  static const std::map<std::string, std::string> usual{
      {"whi", "white"},  {"bla", "black"},      {"his", "hispanic"},          {"asi", "api"},
      {"oth", "other"},  {"pctwhite", "white"}, {"pctblack", "black"},        {"pcthispanic", "hispanic"},
      {"pctapi", "api"}, {"pctaian", "aian"},   {"pct2prace", "two_or_more"}, {"pctother", "other"},
      {"f", "female"},   {"m", "male"}};
  const std::string name = loose_name(column);
  return usual.contains(name) ? usual.at(name) : name;
}

NameTable::NameTable(const std::filesystem::path& path) : path_(path.string()) {
  const auto reader = RecordReader::open(path);
  const Layout layout(*reader);
  groups_ = layout.groups;
  if (groups_.size() < 2)
    bad_input("{}: needs a column for each of at least two groups, such as one named other", path_);
  std::vector<double> counts;
  for (std::vector<std::string> fields; reader->next(fields);) {
    layout.count(fields, counts);
    const std::string name = fold_case(fields[layout.name]);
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
  const auto column = position_of(groups_, usual_group(group));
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
