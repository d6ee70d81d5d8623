#include "design/factor.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "design/levels.hpp"
#include "design/paths.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {

bool all_hold(const Conditions& conditions, const Cell& cell) {
  return std::ranges::all_of(conditions, [&](const Condition& condition) { return condition.holds(cell); });
}

std::optional<size_t> Factor::find_field(std::string_view field) const {
  // A first column that serves as the id keeps its own name too, so it is found among the others.
  return find_loosely(levels.column_names(), field);
}

bool Factor::lacks(size_t level, size_t field) const {
  return levels.columns[field].text(level).empty() && !left_empty.contains({level, field});
}

std::string Factor::where(size_t level) const {
  return level < lines.size() ? fmt::format("{}:{}", source, lines[level]) : source;
}

std::vector<size_t> Factor::parents() const {
  std::vector<size_t> factors;
  factors.reserve(within.size() + when.size());
  for (const auto& nesting : within) factors.push_back(nesting.parent.factor);
  for (const auto& condition : when) factors.push_back(condition.factor);
  return factors;
}

Factors::Factors(const Setting& job, uint64_t seed) {
  const Setting& section = job.require("factors");
  StringSet names;
  for (const auto& setting : section.entries()) {
    auto claimed = factors_.emplace_back(read_factor(setting, seed, factors_)).aliases;
    claimed.push_back(setting.name);
    for (const auto& name : claimed) {
      if (name.empty() || name.find_first_of(".|{}/ ") != std::string::npos) {
        setting.reject("the name '{}' must not be empty or hold a space or any of . | / {{ }}", name);
      }
      if (!names.insert(name).second) setting.reject("the name '{}' is used twice", name);
    }
  }
  if (factors_.empty()) section.reject("a job needs at least one factor");
  add_path_fields(job, *this, factors_);
  for (size_t i = 0; i < size(); ++i) link(factors_[i], section.items[i]);
}

void Factors::link(Factor& factor, const Setting& setting) const {
  factor.when = conditions(setting.section("when"));
  const auto parents = setting.section("within").list();
  for (size_t i = 0; i < parents.size(); ++i) {
    Factor::Nesting& nesting = factor.within[i];
    nesting.parent = require(parents[i].text(), parents[i]);
    StringSet known;
    for (const auto& value : column(nesting.parent).texts.texts()) known.insert(loose_name(value));
    std::vector<std::string> unused = factor.levels.columns[nesting.field].texts.texts();
    std::erase_if(unused, [&](const std::string& value) { return known.contains(loose_name(value)); });
    if (unused.empty()) continue;
    warn("{}: levels are not used, since {} is never: {}", factor.source, parents[i].text(),
         excerpt(join(unused, ", "), 200));
  }
}

std::optional<size_t> Factors::find_factor(std::string_view name) const {
  const auto found = std::ranges::find(factors_, name, &Factor::name);
  return found == factors_.end() ? std::nullopt : std::optional<size_t>(found - factors_.begin());
}

std::optional<Variable> Factors::find(std::string_view name) const {
  const std::string_view head = name.substr(0, name.find('.'));
  for (size_t i = 0; i < size(); ++i) {
    std::optional<size_t> field;
    if (factors_[i].name == head) {
      field = head == name ? 0 : factors_[i].find_field(name.substr(head.size() + 1));
    } else if (position_of(factors_[i].aliases, head)) {
      field = factors_[i].find_field(name);
    }
    if (field) return Variable{i, *field};
  }
  return std::nullopt;
}

Variable Factors::require(std::string_view name, const Setting& setting) const {
  const auto variable = find(name);
  if (!variable) setting.reject("unknown factor or field '{}'{}", name, suggest(name, variable_names()));
  return *variable;
}

std::optional<Variable> Factors::find_role(std::string_view role) const {
  if (const auto variable = find(role)) return variable;
  std::optional<Variable> found;
  for (size_t i = 0; i < size(); ++i) {
    const auto field = factors_[i].find_field(role);
    if (!field) continue;
    if (found)
      bad_input("both {} and {} have a field '{}'; rename one", factors_[found->factor].name,
                factors_[i].name, role);
    found = Variable{i, *field};
  }
  return found;
}

std::string Factors::name_of(Variable variable) const {
  const Factor& factor = factors_[variable.factor];
  if (variable.field == 0) return factor.name;
  return factor.aliases.empty() ? factor.name + "." + column(variable).name : column(variable).name;
}

std::vector<std::string> Factors::variable_names() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < size(); ++i) {
    for (size_t field = 0; field < factors_[i].levels.columns.size(); ++field)
      names.push_back(name_of({i, field}));
  }
  return names;
}

std::string_view Factors::value(Variable variable, const Cell& cell) const {
  const int32_t level = cell.levels[variable.factor];
  return level == no_level ? std::string_view() : column(variable).text(level);
}

Conditions Factors::conditions(const Setting& when) const {
  Conditions conditions;
  for (const auto& entry : when.entries()) {
    if (entry.kind == Setting::Kind::table) {
      // The bare key row.race is a nested table in TOML.
      Setting flat = entry;
      for (auto& field : flat.items) field.name = entry.name + "." + field.name;
      std::ranges::move(this->conditions(flat), std::back_inserter(conditions));
      continue;
    }
    const Variable variable = require(entry.name, entry);
    const Column& values = column(variable);
    std::vector<bool> wanted(values.texts.size());
    for (const auto& value : entry.texts()) {
      const auto code = find_loosely(values.texts.texts(), value);
      if (code) {
        wanted[*code] = true;
        continue;
      }
      // Leaving some levels out of a run is usual, so only what looks like a slip is an error.
      const std::string advice = suggest(value, values.texts.texts());
      if (advice.starts_with("; did you mean"))
        entry.reject("{} has no level '{}'{}", entry.name, value, advice);
      warn("{}: {}: {} has no level '{}', so this never holds", entry.where, entry.key, entry.name, value);
    }
    Condition& condition = conditions.emplace_back(Condition{.factor = variable.factor});
    for (const uint32_t code : values.codes) condition.met.push_back(wanted[code]);
  }
  return conditions;
}

std::string Factors::describe(const Cell& cell) const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < size(); ++i) {
    if (cell.levels[i] != no_level) parts.push_back(factors_[i].name + "=" + excerpt(value({i, 0}, cell)));
  }
  return join(parts, ", ");
}

}  // namespace biasgrid
