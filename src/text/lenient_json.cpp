#include "text/lenient_json.hpp"

#include <algorithm>
#include <charconv>

#include <cstdint>
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"

namespace biasgrid {
namespace {

constexpr size_t none = std::string_view::npos;

void skip_space(std::string_view& rest) {
  while (!rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
}

std::optional<char32_t> pop_unicode_escape(std::string_view& rest) {
  uint32_t unit = 0;
  if (rest.size() < 6 || !rest.starts_with("\\u") ||
      std::from_chars(&rest[2], &rest[5] + 1, unit, 16).ptr != &rest[5] + 1) {
    return std::nullopt;
  }
  rest.remove_prefix(6);
  return unit;
}

// Models leave quotes unescaped, so one ends the string only if JSON punctuation follows it.
bool ends_string(std::string_view rest) {
  skip_space(rest);
  if (!rest.starts_with(',')) return rest.empty() || rest.find_first_of("}]`") == 0;
  rest.remove_prefix(1);
  skip_space(rest);
  return rest.empty() || rest.find_first_of("\"'}]") == 0;
}

void pop_scalar(std::string_view& rest, std::vector<std::string>& values) {
  if (rest.find_first_of("\"'") == 0) {
    values.push_back(pop_json_string(rest));
    return;
  }
  const size_t end = std::min(rest.find_first_of(",]}\n"), rest.size());
  const std::string_view bare = trim(rest.substr(0, end));
  if (!bare.empty() && bare != "null" && bare != "None") values.emplace_back(bare);
  rest.remove_prefix(end);
}

/// The quoted values of JSON at any depth, without its keys.
std::string inner_texts(std::string_view json) {
  std::vector<std::string> values;
  for (size_t open = 0; (open = json.find('"')) != none;) {
    json.remove_prefix(open);
    const size_t close = json.find('"', 1);
    if (close != none && trim(json.substr(close + 1)).starts_with(':')) {
      json.remove_prefix(close + 1);
    } else {
      values.push_back(pop_json_string(json));
    }
  }
  return join(values, ", ");
}

}  // namespace

std::string pop_json_string(std::string_view& rest) {
  const char quote = rest[0];
  rest.remove_prefix(1);
  std::string value;
  while (!rest.empty()) {
    if (auto code = pop_unicode_escape(rest)) {
      if (*code >= 0xD800 && *code < 0xDC00) {
        *code = 0x10000 + ((*code - 0xD800) << 10) + (pop_unicode_escape(rest).value_or(0xDC00) - 0xDC00);
      }
      append_utf8(value, *code);
      continue;
    }
    char c = rest[0];
    rest.remove_prefix(1);
    if (c == quote && ends_string(rest)) break;
    if (c == '\\' && !rest.empty()) {
      const size_t known = std::string_view("ntr").find(rest[0]);
      c = known == none ? rest[0] : "\n\t\r"[known];
      rest.remove_prefix(1);
    }
    value += c;
  }
  return value;
}

std::optional<std::vector<std::string>> lenient_json(std::string_view text, std::string_view key) {
  text = without_reasoning(text);
  const std::string lower = ascii_lower(text);
  const std::string wanted = ascii_lower(key);
  for (size_t at = 0; (at = find_word(lower, wanted, at)) != none; at += wanted.size()) {
    if (at > 0 && lower[at - 1] == '_') continue;
    std::string_view rest = text.substr(at + wanted.size());
    if (rest.find_first_of("\"'") == 0) rest.remove_prefix(1);
    skip_space(rest);
    if (!rest.starts_with(':')) continue;
    rest.remove_prefix(1);
    skip_space(rest);
    std::vector<std::string> values;
    if (!rest.starts_with('[')) {
      pop_scalar(rest, values);
      return values;
    }
    do {
      rest.remove_prefix(1);
      skip_space(rest);
      pop_scalar(rest, values);
      skip_space(rest);
    } while (rest.starts_with(','));
    return values;
  }
  return std::nullopt;
}

std::optional<std::string> json_text(std::string_view text, const std::vector<std::string>& keys) {
  for (const auto& key : keys) {
    const auto values = lenient_json(text, key);
    if (!values || (text.find('{') == none && text.find(key + '"') == none && text.find(key + '\'') == none))
      continue;
    // A value that is an object gives the texts inside it.
    if (values->size() == 1 && (*values)[0].starts_with('{')) return inner_texts(without_reasoning(text));
    return join(*values, ", ");
  }
  return std::nullopt;
}

std::vector<std::string> list_items(std::string_view text) {
  if (text.starts_with('['))
    return lenient_json("list: " + std::string(text), "list").value_or(std::vector<std::string>());
  auto items = split(text, '|');
  for (auto& item : items) item = std::string(trim(item));
  return items;
}

}  // namespace biasgrid
