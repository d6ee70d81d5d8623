#include "design/setting.hpp"

#include <algorithm>
#include <charconv>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

const Setting* Setting::find(std::string_view child) const {
  if (kind != Kind::table) return nullptr;
  const auto found = std::ranges::find(items, child, &Setting::name);
  return found == items.end() ? nullptr : &*found;
}

Setting* Setting::find(std::string_view child) {
  return const_cast<Setting*>(std::as_const(*this).find(child));
}

const Setting& Setting::require(std::string_view child) const {
  const Setting* found = find(child);
  if (found == nullptr) reject("'{}' is required", child);
  return *found;
}

const Setting& Setting::section(std::string_view child) const {
  static const Setting empty;
  const Setting* found = find(child);
  return found != nullptr ? *found : empty;
}

void Setting::allow(const std::vector<std::string>& keys) const {
  for (const auto& entry : entries()) {
    if (!position_of(keys, entry.name)) entry.reject("unknown key{}", suggest(entry.name, keys));
  }
}

const std::string& Setting::text() const {
  if (kind == Kind::table || kind == Kind::list) reject("must be a single value, not a list or table");
  return value;
}

double Setting::number(double least, double most) const {
  const auto parsed = parse_number(text());
  if (!parsed || *parsed < least || *parsed > most) {
    reject("is '{}', but must be a number from {} to {}", excerpt(value), least, most);
  }
  return *parsed;
}

int64_t Setting::integer(int64_t least, int64_t most) const {
  const std::string_view digits = text();
  int64_t parsed = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), parsed);
  if (error != std::errc() || end != digits.end() || parsed < least || parsed > most) {
    reject("is '{}', but must be a whole number from {} to {}", excerpt(value), least, most);
  }
  return parsed;
}

std::filesystem::path Setting::path() const {
  auto file = (folder / text()).lexically_normal();
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) file = folder / text();  // ".." may follow a link
  if (!is_regular_file(file, ignored)) reject("there is no file {}", file.string());
  return file;
}

size_t Setting::choice(const std::vector<std::string>& choices) const {
  const auto position = position_of(choices, text());
  if (!position) reject("unknown value '{}'{}", excerpt(value), suggest(value, choices));
  return *position;
}

const std::vector<Setting>& Setting::entries() const {
  if (kind != Kind::table) reject("must be a table");
  return items;
}

std::vector<Setting> Setting::list() const {
  if (kind == Kind::list || (kind == Kind::table && items.empty())) return items;
  return {*this};
}

std::vector<std::string> Setting::texts() const {
  std::vector<std::string> values;
  for (const auto& item : list()) values.push_back(item.text());
  return values;
}

std::string Setting::text_or(std::string_view child, std::string_view fallback) const {
  const Setting* found = find(child);
  return found != nullptr ? found->text() : std::string(fallback);
}

double Setting::number_or(std::string_view child, double fallback, double least, double most) const {
  const Setting* found = find(child);
  return found != nullptr ? found->number(least, most) : fallback;
}

int64_t Setting::integer_or(std::string_view child, int64_t fallback, int64_t least, int64_t most) const {
  const Setting* found = find(child);
  return found != nullptr ? found->integer(least, most) : fallback;
}

bool Setting::flag(std::string_view child) const {
  const Setting* found = find(child);
  return found != nullptr && found->choice({"false", "true"}) == 1;
}

double Setting::duration_or(std::string_view child, double fallback) const {
  const Setting* found = find(child);
  if (found == nullptr) return fallback;
  const auto seconds = parse_duration(found->text());
  if (!seconds) found->reject("is '{}', but must be a duration such as 90, \"45s\" or \"5m\"", found->value);
  return *seconds;
}

Setting& Setting::make(std::string_view child) {
  if (kind != Kind::table) reject("is not a table, so it has no '{}'", child);
  if (Setting* found = find(child)) return *found;
  const std::string child_key = key.empty() ? std::string(child) : fmt::format("{}.{}", key, child);
  return items.emplace_back(
      Setting{.name = std::string(child), .key = child_key, .where = where, .folder = folder});
}

void Setting::set(std::string_view child, std::string text, Kind as) {
  Setting& target = make(child);
  target.kind = as;
  target.value = std::move(text);
  target.items.clear();
}

void Setting::set(std::string_view child, const std::vector<std::string>& texts) {
  set(child, "", Kind::list);
  Setting& target = make(child);
  for (const auto& text : texts) {
    target.items.push_back({.kind = Kind::text,
                            .key = target.key,
                            .where = target.where,
                            .folder = target.folder,
                            .value = text});
  }
}

void Setting::fill_from(const Setting& defaults) {
  if (kind != Kind::table || defaults.kind != Kind::table) return;
  for (const auto& entry : defaults.items) {
    if (Setting* own = find(entry.name)) {
      own->fill_from(entry);
    } else {
      items.push_back(entry);
    }
  }
}

}  // namespace biasgrid
