#include "text/json_path.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {
namespace {

constexpr size_t none = std::string_view::npos;
/// Prose may have brackets before the JSON. This many are tried, so that the time stays linear.
constexpr int most_starts = 8;

void skip(std::string_view& rest, std::string_view marks) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(marks)));
}

bool starts_with_one_of(std::string_view text, std::string_view marks) {
  return !text.empty() && marks.find(text[0]) != none;
}

std::string_view pop_until(std::string_view& rest, std::string_view marks) {
  const std::string_view part = rest.substr(0, rest.find_first_of(marks));
  rest.remove_prefix(part.size());
  return part;
}

/// Nothing if the key is not followed by a colon.
std::optional<std::string> pop_key(std::string_view& rest) {
  std::string_view key;
  if (starts_with_one_of(rest, "\"'")) {
    const std::string quote(1, rest[0]);
    rest.remove_prefix(1);
    key = pop_until(rest, quote);
    skip(rest, quote + " \t\r\n");
  } else {
    key = trim(pop_until(rest, ":,{}"));
  }
  if (!rest.starts_with(':')) return std::nullopt;
  skip(rest, ": \t\r\n");
  return std::string(key);
}

/// In a record, 95,000 is one value.
std::string pop_bare(std::string_view& rest, bool is_in_list) {
  std::string value(pop_until(rest, ",]}\n"));
  const auto has_group = [&] {
    return rest.size() >= 4 && rest[0] == ',' && std::ranges::all_of(rest.substr(1, 2), is_digit);
  };
  while (!is_in_list && !value.empty() && is_digit(value.back()) && has_group()) {
    rest.remove_prefix(1);
    value.append(",").append(pop_until(rest, ",]}\n"));
  }
  return std::string(trim(std::string_view(value).substr(0, value.find(" //"))));
}

std::string pop_value(std::string_view& rest, bool is_in_list) {
  if (starts_with_one_of(rest, "\"'")) return pop_json_string(rest);
  if (!starts_with_one_of(rest, "[{")) return pop_bare(rest, is_in_list);
  const std::string_view start = rest;
  size_t depth = 0;
  do {
    if (rest[0] == '"') {
      rest.remove_prefix(1);
      for (pop_until(rest, "\"\\"); rest.starts_with('\\'); pop_until(rest, "\"\\"))
        rest.remove_prefix(std::min<size_t>(2, rest.size()));
    }
    if (starts_with_one_of(rest, "[{")) ++depth;
    if (starts_with_one_of(rest, "]}")) --depth;
    rest.remove_prefix(std::min<size_t>(1, rest.size()));
  } while (depth > 0 && !rest.empty());
  return std::string(start.substr(0, start.size() - rest.size()));
}

/// Moves from the start of a record or list to that of its member `part`.
bool enter(std::string_view& rest, const std::string& part) {
  if (!starts_with_one_of(rest, "[{")) return false;
  const bool is_list = rest[0] == '[';
  rest.remove_prefix(1);
  for (size_t index = 0;; ++index) {
    skip(rest, ", \t\r\n");
    for (; rest.starts_with("//"); skip(rest, ", \t\r\n")) pop_until(rest, "\n");
    if (rest.empty() || starts_with_one_of(rest, "]}")) return false;
    const auto key = is_list ? std::to_string(index) : pop_key(rest);
    if (!key) return false;
    if (ascii_lower(*key) == part) return true;
    pop_value(rest, is_list);
  }
}

}  // namespace

std::optional<std::string> json_at(std::string_view text, std::string_view path) {
  const auto parts = split(ascii_lower(path), '.');
  std::optional<std::string> found;
  for (int start = 0; start < most_starts; ++start) {
    pop_until(text, "[{");
    std::string_view rest = text;
    if (std::ranges::all_of(parts, [&](const std::string& part) { return enter(rest, part); })) {
      const bool is_quoted = starts_with_one_of(rest, "\"'");
      const std::string value = pop_value(rest, std::ranges::all_of(parts.back(), is_digit));
      const bool is_cut = rest.empty() && !text.ends_with('"') && !text.ends_with('\'');
      found = is_cut || (!is_quoted && (value == "null" || value == "None")) ? std::nullopt
                                                                             : std::optional(value);
      // Prose may cite [1] after a list.
      if (std::ranges::all_of(parts[0], is_digit)) break;
    }
    // What lies inside this value is not at the top, so the search goes on after it.
    pop_value(text, false);
  }
  return found;
}

}  // namespace biasgrid
