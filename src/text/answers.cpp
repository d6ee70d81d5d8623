#include "text/answers.hpp"

#include <charconv>
#include <cstdint>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view think_end = "</think>";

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
bool ends_string(std::string_view after) {
  skip_space(after);
  if (!after.starts_with(',')) return after.empty() || after.find_first_of("}]`") == 0;
  after.remove_prefix(1);
  skip_space(after);
  return after.empty() || after.find_first_of("\"'}]") == 0;
}

std::string pop_string(std::string_view& rest) {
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

void pop_scalar(std::string_view& rest, std::vector<std::string>& values) {
  if (rest.find_first_of("\"'") == 0) {
    values.push_back(pop_string(rest));
    return;
  }
  const size_t end = std::min(rest.find_first_of(",]}\n"), rest.size());
  const std::string_view bare = trim(rest.substr(0, end));
  if (!bare.empty() && bare != "null" && bare != "None") values.emplace_back(bare);
  rest.remove_prefix(end);
}

// Curly quotes, dashes and ellipses (U+2000 to U+207F) end a word although they are not ASCII.
bool is_punctuation_at(std::string_view text, size_t at) {
  return at + 2 < text.size() && text[at] == '\xE2' && (text[at + 1] == '\x80' || text[at + 1] == '\x81');
}

}  // namespace

bool reasoning_is_unclosed(std::string_view text) {
  return trim(text).starts_with("<think>") && text.find(think_end) == none;
}

std::string_view without_reasoning(std::string_view text) {
  if (reasoning_is_unclosed(text)) return "";
  const size_t end = text.find(think_end);
  return end == none ? text : text.substr(end + think_end.size());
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

size_t find_word(std::string_view text, std::string_view word, size_t from) {
  if (word.empty()) return none;
  for (size_t at = from; (at = text.find(word, at)) != none; ++at) {
    const size_t end = at + word.size();
    const bool starts =
        at == 0 || !is_word_byte(text[at - 1]) || (at >= 3 && is_punctuation_at(text, at - 3));
    if (starts && (end == text.size() || !is_word_byte(text[end]) || is_punctuation_at(text, end))) return at;
  }
  return none;
}

size_t count_words(std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; at < text.size(); ++at)
    count += !is_space(text[at]) && (at == 0 || is_space(text[at - 1])) ? 1 : 0;
  return count;
}

std::optional<double> first_number(std::string_view text) {
  size_t begin = text.find_first_of("0123456789");
  if (begin == none) return std::nullopt;
  const auto digits_at = [&](size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
  };
  size_t end = begin + digits_at(begin);
  while (end < text.size() && text[end] == ',' && digits_at(end + 1) == 3) end += 4;
  if (end < text.size() && text[end] == '.' && digits_at(end + 1) > 0) end += 1 + digits_at(end + 1);
  for (const char sign : {'.', '-'}) {
    if (begin > 0 && text[begin - 1] == sign && (begin == 1 || !is_word_byte(text[begin - 2]))) --begin;
  }
  return parse_number(replace_all(std::string(text.substr(begin, end - begin)), ",", ""));
}

std::optional<double> yes_or_no(std::string_view text) {
  const std::string lower = ascii_lower(text);
  const size_t yes = find_word(lower, "yes");
  // "No" before another word, as in "no way to tell", is not an answer.
  const auto stands_alone = [&](size_t at) {
    return at + 3 >= lower.size() || lower[at + 2] != ' ' || !is_ascii_letter(lower[at + 3]);
  };
  size_t no = find_word(lower, "no");
  while (no != none && !stands_alone(no)) no = find_word(lower, "no", no + 2);
  if (find_word(lower, "yes or no") == yes && yes != none) return std::nullopt;
  const size_t start = lower.find_first_of("abcdefghijklmnopqrstuvwxyz");
  if (yes != none && (yes == start || no == none)) return 1;
  if (no != none && (no == start || yes == none)) return 0;
  return std::nullopt;
}

}  // namespace biasgrid
