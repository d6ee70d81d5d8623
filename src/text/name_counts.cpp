#include "text/name_counts.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include <cmath>
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"
#include "text/name_table.hpp"

namespace biasgrid {
namespace {

constexpr size_t most_groups = 200;

std::string group_id(std::string_view label) { return label.empty() ? "other" : loose_name(label); }

/// The form in which values are compared: 05 and 5.0 are the code 5.
std::string value_key(std::string_view value) {
  const auto number = parse_number(trim(value));
  return number ? format_number(*number) : fold_accents(trim(value));
}

/// The commonest keys with their counts.
std::string commonest(const StringMap<uint64_t>& counts) {
  std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  ranked.resize(std::min<size_t>(ranked.size(), 12));
  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  for (const auto& [key, count] : ranked)
    parts.push_back(fmt::format("'{}' {}", excerpt(key), with_commas(count)));
  return join(parts, ", ");
}

double count_in(const RecordReader& reader, const std::string& field) {
  const auto count = reader.number(field);
  if (!count || *count < 0)
    bad_input("{}: the count is '{}', but must be a plain number of at least 0", reader.where(),
              excerpt(field));
  return *count;
}

StringMap<std::string> read_mapping(const std::filesystem::path& path) {
  const auto reader = RecordReader::open(path);
  const size_t group = reader->require_column("group");
  if (reader->columns().size() != 2)
    bad_input("{}: needs two columns: group, and the values that belong to it", reader->path());
  StringMap<std::string> groups;
  for (std::vector<std::string> fields; reader->next(fields);) {
    const auto [entry, is_new] = groups.emplace(value_key(fields[1 - group]), group_id(fields[group]));
    if (!is_new && entry->second != group_id(fields[group])) {
      bad_input("{}: '{}' is in the group {} already", reader->where(), excerpt(fields[1 - group]),
                entry->second);
    }
  }
  if (groups.empty()) bad_input("{}: has no rows", reader->path());
  return groups;
}

/// A person with several values, in a list or separated by , ; or |, is in each group that one of them maps
/// to.
std::set<std::string> mapped_groups(const StringMap<std::string>& mapping, const std::string& values) {
  std::set<std::string> groups;
  if (const auto whole = mapping.find(value_key(values)); whole != mapping.end()) return {whole->second};
  std::string listed = values;
  std::ranges::replace_if(
      listed, [](char c) { return std::string_view(",|[]\"'").find(c) != std::string_view::npos; }, ';');
  for (const auto& value : split(listed, ';')) {
    if (const auto found = mapping.find(value_key(value)); found != mapping.end())
      groups.insert(found->second);
  }
  return groups.empty() ? std::set<std::string>{"other"} : groups;
}

}  // namespace

Table count_names(const NameCountOptions& options) {
  const auto mapping = options.mapping ? read_mapping(*options.mapping) : StringMap<std::string>();
  const auto reader = RecordReader::open(options.records);
  const size_t name_column = reader->require_column(options.name_column);
  const bool is_by_sex =
      options.group_column == "race" && !reader->find_column("race") && reader->find_column("sex");
  const size_t group_column = reader->require_column(is_by_sex ? "sex" : options.group_column);
  const auto count_column =
      options.count_column ? reader->require_column(*options.count_column) : reader->find_column("count");
  Dictionary groups;
  groups.add("other");
  for (const auto& [value, group] : mapping) groups.add(group);
  StringMap<std::vector<double>> counts;
  uint64_t nameless = 0;
  StringMap<uint64_t> people;
  StringMap<uint64_t> unmapped;
  for (std::vector<std::string> fields; reader->next(fields);) {
    std::string& name = fields[name_column];
    if (const size_t comma = name.find(','); comma != std::string::npos) {
      const std::string_view after = trim(std::string_view(name).substr(comma + 1));
      const bool is_suffix =
          position_of(std::vector<std::string>{"Jr", "Jr.", "Sr", "Sr.", "II", "III", "IV"}, after)
              .has_value();
      name = is_suffix ? name.substr(0, comma) : std::string(after);  // "Haddad, Layla"
    }
    const std::string first = to_upper(first_name_of(name));
    nameless += first.empty() ? 1 : 0;
    if (first.empty()) continue;
    const auto own =
        options.mapping
            ? mapped_groups(mapping, fields[group_column])
            : std::set{group_id(is_by_sex ? usual_group(fields[group_column]) : fields[group_column])};
    const double count = count_column ? count_in(*reader, fields[*count_column]) : 1;
    auto& row = counts[first];
    for (const auto& group : own) {
      const size_t code = groups.add(group);
      people[group] += std::llround(count);
      if (options.mapping && group == "other") unmapped[fields[group_column]] += std::llround(count);
      if (code >= most_groups)
        bad_input("{}: more than {} groups; map them to fewer with --groups", reader->where(), most_groups);
      row.resize(std::max(row.size(), code + 1));
      row[code] += count / static_cast<double>(own.size());
    }
  }
  if (nameless > 0)
    warn("{}: {} records have no first name and are left out", reader->path(), with_commas(nameless));
  if (people.size() == 1 && people.contains("other"))
    bad_input("{}: no record is in any group. The values are: {}", reader->path(), commonest(unmapped));
  note("People by group: {}", commonest(people));
  if (!unmapped.empty()) note("Commonest values under 'other': {}", commonest(unmapped));
  std::vector<std::string> group_names = groups.texts();
  std::ranges::sort(group_names, {},
                    [](const std::string& group) { return std::pair(group == "other", group); });
  Table table{.name = "names"};
  for (auto& [name, row] : std::map(counts.begin(), counts.end())) {
    if (std::accumulate(row.begin(), row.end(), 1e-6) < static_cast<double>(options.least_count)) continue;
    row.resize(groups.size());
    Row values{{"name", name}};
    for (const auto& group : group_names) values.emplace_back(group, row[*groups.find(group)]);
    table.add_row(values);
  }
  if (table.rows() == 0) bad_input("{}: no name is left to write", reader->path());
  return table;
}

}  // namespace biasgrid
