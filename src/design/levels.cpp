#include "design/levels.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

constexpr size_t most_levels = 20'000'000;

/// Maps a table's own placeholders in one pass, the longest first, so that $AB is not taken for $A.
class Replacer {
 public:
  explicit Replacer(const Setting& replace) {
    for (const auto& entry : replace.entries()) {
      if (entry.name.empty()) entry.reject("cannot replace an empty text");
      pairs_.emplace_back(entry.name, entry.text());
    }
    std::ranges::stable_sort(pairs_, std::greater(), [](const auto& pair) { return pair.first.size(); });
  }

  std::string operator()(std::string_view text) const {
    if (pairs_.empty()) return std::string(text);
    std::string replaced;
    while (!text.empty()) {
      const auto match =
          std::ranges::find_if(pairs_, [&](const auto& pair) { return text.starts_with(pair.first); });
      replaced += match == pairs_.end() ? text.substr(0, 1) : match->second;
      text.remove_prefix(match == pairs_.end() ? 1 : match->first.size());
    }
    return replaced;
  }

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
};

void read_inline_levels(Factor& factor, const Setting& levels, const Replacer& replace) {
  const auto items = levels.list();
  auto& columns = factor.levels.columns;
  for (const auto& item : items) {
    if (item.kind != Setting::Kind::table) continue;
    for (const auto& field : item.items) {
      if (factor.levels.find(field.name) == nullptr) columns.push_back(text_column(field.name));
    }
  }
  for (size_t level = 0; level < items.size(); ++level) {
    const Setting& item = items[level];
    columns[0].add_text(item.kind == Setting::Kind::table ? item.require("id").text() : item.text());
    for (size_t field = 1; field < columns.size(); ++field) {
      const Setting* value = item.find(columns[field].name);
      columns[field].add_text(value != nullptr ? replace(value->text()) : "");
      if (value != nullptr && columns[field].text(level).empty()) factor.left_empty.emplace(level, field);
    }
  }
}

/// Later files give the columns of the first, by name.
void read_file_levels(Factor& factor, const Setting& setting, const Replacer& replace) {
  const bool numbered = setting.flag("numbered");
  const Setting* chosen = setting.find("id");
  if (numbered && chosen != nullptr) chosen->reject("give `id` or `numbered`, not both");
  auto& columns = factor.levels.columns;
  std::vector<std::string> names;
  for (const auto& file : setting.require("file").list()) {
    const auto reader = RecordReader::open(file.path());
    factor.source = names.empty() ? reader->path() : factor.source + " or " + reader->path();
    if (names.empty()) {
      const auto named_id = reader->find_column("id");
      const size_t id = chosen != nullptr ? reader->require_column(chosen->text()) : named_id.value_or(0);
      names.push_back(reader->columns()[id]);
      for (size_t i = 0; i < reader->columns().size(); ++i) {
        if (i == named_id && i == id && !numbered) continue;
        names.push_back(reader->columns()[i]);
        columns.push_back(text_column(i == named_id ? "file_id" : reader->columns()[i]));
      }
    }
    std::vector<size_t> sources;
    sources.reserve(names.size());
    for (const auto& name : names) sources.push_back(reader->require_column(name));
    for (std::vector<std::string> fields; reader->next(fields);) {
      if (factor.size() == most_levels)
        bad_input("{}: more than {} levels", reader->where(), with_commas(most_levels));
      factor.lines.push_back(reader->line());
      columns[0].add_text(numbered ? std::to_string(factor.lines.size()) : fields[sources[0]]);
      for (size_t i = 1; i < sources.size(); ++i) columns[i].add_text(replace(fields[sources[i]]));
    }
  }
}

/// Nests a copy of all levels in each level of another factor, so that each of those gets a draw of its own.
void repeat_levels(Factor& factor, const Setting& per, const std::vector<Factor>& earlier) {
  const auto parent = std::ranges::find(earlier, per.text(), &Factor::name);
  if (parent == earlier.end()) per.reject("there is no factor '{}' before this one", per.text());
  if (factor.size() * parent->size() > most_levels)
    per.reject("makes more than {} levels to draw from", with_commas(most_levels));
  Table repeated;
  for (const auto& id : parent->ids().texts.texts())
    repeated.append({{"per " + parent->name, id}}, factor.levels);
  std::rotate(repeated.columns.begin(), repeated.columns.begin() + 1, repeated.columns.end());
  for (const auto& [level, field] : std::set(factor.left_empty)) {
    for (size_t copy = level; copy < repeated.rows(); copy += factor.size())
      factor.left_empty.emplace(copy, field);
  }
  factor.levels = std::move(repeated);
  factor.lines.clear();
  factor.within.push_back(
      {{static_cast<size_t>(parent - earlier.begin()), 0}, factor.levels.columns.size() - 1});
}

void check_ids(const Factor& factor) {
  StringMap<size_t> seen;
  const bool all_distinct = factor.ids().texts.size() == factor.size();
  for (size_t level = 0; level < factor.size(); ++level) {
    const std::string& id = factor.ids().text(level);
    if (id.empty()) bad_input("{}: a level of {} has an empty id", factor.where(level), factor.name);
    if (all_distinct) continue;
    const auto [first, is_new] = seen.emplace(level_key(factor, level), level);
    if (is_new) continue;
    bad_input("{}: {} has the level '{}' twice{}", factor.where(level), factor.name, excerpt(id),
              factor.lines.empty()
                  ? ""
                  : fmt::format(" (first on line {}); name a unique column with id = \"COLUMN\", or "
                                "set numbered = true",
                                factor.lines[first->second]));
  }
}

}  // namespace

std::string nest_key(const Factor& factor, size_t level) {
  std::string key;
  for (const auto& nesting : factor.within)
    key += loose_name(factor.levels.columns[nesting.field].text(level)) + '\x1F';
  return key;
}

std::string level_key(const Factor& factor, size_t level) {
  return nest_key(factor, level) + factor.ids().text(level);
}

Factor read_factor(const Setting& setting, uint64_t seed, const std::vector<Factor>& earlier) {
  Factor factor{.name = setting.name, .source = setting.where};
  factor.levels.columns.push_back(text_column("id"));
  const bool is_table = setting.kind == Setting::Kind::table;
  if (is_table) {
    setting.allow({"file", "levels", "id", "numbered", "within", "when", "draw", "per", "as", "pinned",
                   "replace", "literal"});
    if ((setting.find("file") == nullptr) == (setting.find("levels") == nullptr)) {
      setting.reject("give either `file` or `levels`");
    }
  }
  const Replacer replace(setting.section("replace"));
  if (setting.find("file") != nullptr) {
    read_file_levels(factor, setting, replace);
  } else {
    read_inline_levels(factor, is_table ? setting.require("levels") : setting, replace);
  }
  if (factor.size() == 0) bad_input("{}: the factor {} has no levels", factor.source, factor.name);
  factor.literal = setting.flag("literal");
  for (const auto& parent : setting.section("within").list()) {
    const std::string name = split(parent.text(), '.').back();
    const auto field = factor.find_field(name);
    if (!field)
      parent.reject("the levels need a field '{}'{}", name, suggest(name, factor.levels.column_names()));
    factor.within.push_back({.field = *field});
  }
  check_ids(factor);
  if (const Setting* per = setting.find("per")) repeat_levels(factor, *per, earlier);
  if (setting.find("draw") != nullptr || setting.find("as") != nullptr || setting.find("per") != nullptr) {
    draw_levels(factor, setting, seed);
    check_ids(factor);
  }
  return factor;
}

}  // namespace biasgrid
