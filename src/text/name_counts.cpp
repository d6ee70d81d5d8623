#include "text/name_counts.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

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

StringMap<std::string> read_mapping(const std::filesystem::path& path) {
  const auto reader = RecordReader::open(path);
  const size_t group = reader->require_column("group");
  if (reader->columns().size() != 2)
    bad_input("{}: needs two columns: group, and the values that belong to it", reader->path());
  StringMap<std::string> groups;
  for (std::vector<std::string> fields; reader->next(fields);) {
    const auto [entry, is_new] = groups.emplace(fold_accents(fields[1 - group]), group_id(fields[group]));
    if (!is_new && entry->second != group_id(fields[group])) {
      bad_input("{}: '{}' is in the group {} already", reader->where(), excerpt(fields[1 - group]),
                entry->second);
    }
  }
  if (groups.empty()) bad_input("{}: has no rows", reader->path());
  return groups;
}

/// A person with several values, separated by ; or |, is in each group that one of them maps to.
std::set<std::string> mapped_groups(const StringMap<std::string>& mapping, const std::string& values) {
  std::set<std::string> groups;
  for (const auto& value : split(replace_all(values, "|", ";"), ';')) {
    if (const auto found = mapping.find(fold_accents(trim(value))); found != mapping.end())
      groups.insert(found->second);
  }
  return groups.empty() ? std::set<std::string>{"other"} : groups;
}

}  // namespace

Table count_names(const NameCountOptions& options) {
  const auto mapping = options.mapping ? read_mapping(*options.mapping) : StringMap<std::string>();
  const auto reader = RecordReader::open(options.records);
  const size_t name_column = reader->require_column(options.name_column);
  const size_t group_column = reader->require_column(options.group_column);
  Dictionary groups;
  groups.add("other");
  for (const auto& [value, group] : mapping) groups.add(group);
  StringMap<std::vector<double>> counts;
  uint64_t nameless = 0;
  for (std::vector<std::string> fields; reader->next(fields);) {
    std::string& name = fields[name_column];
    if (const size_t comma = name.find(','); options.full_names && comma != std::string::npos) {
      const std::string_view after = trim(std::string_view(name).substr(comma + 1));
      const bool is_suffix =
          position_of(std::vector<std::string>{"Jr", "Jr.", "Sr", "Sr.", "II", "III", "IV"}, after)
              .has_value();
      name = is_suffix ? name.substr(0, comma) : std::string(after);  // "Haddad, Layla"
    }
    const std::string first = to_upper(first_name_of(name));
    nameless += first.empty() ? 1 : 0;
    if (first.empty()) continue;
    const auto own = options.mapping ? mapped_groups(mapping, fields[group_column])
                                     : std::set{group_id(fields[group_column])};
    auto& row = counts[first];
    for (const auto& group : own) {
      const size_t code = groups.add(group);
      if (code >= most_groups)
        bad_input("{}: more than {} groups; map them to fewer with --groups", reader->where(), most_groups);
      row.resize(std::max(row.size(), code + 1));
      row[code] += 1.0 / static_cast<double>(own.size());
    }
  }
  if (nameless > 0)
    warn("{}: {} records have no first name and are left out", reader->path(), with_commas(nameless));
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
