#include "text/tokens.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"

namespace biasgrid {
namespace {

char32_t pop(std::string_view& rest) {
  if (static_cast<unsigned char>(rest[0]) >= 0x80) return pop_code_point(rest);
  const char c = rest[0];
  rest.remove_prefix(1);
  return c;
}

bool is_word_character(char32_t c) {
  return c < 0x80 ? is_ascii_letter(static_cast<char>(c)) || is_digit(static_cast<char>(c)) : is_letter(c);
}

/// Removes a word, which may hold hyphens and apostrophes, from the front of `rest`.
Token pop_word(std::string_view& rest) {
  const char* const begin = rest.begin();
  std::string_view ahead = rest;
  const char32_t first = pop(ahead);
  Token token{.capitalized = first < 0x80 ? is_ascii_upper(static_cast<char>(first)) : is_upper(first)};
  const char* apostrophe = nullptr;
  const char* clitic = nullptr;
  for (rest = ahead; !ahead.empty(); rest = ahead) {
    const char32_t c = pop(ahead);
    if (is_word_character(c)) continue;
    std::string_view following = ahead;
    if ((c != '-' && c != '\'' && c != U'’') || ahead.empty() || !is_word_character(pop(following))) break;
    apostrophe = c == '-' ? nullptr : rest.begin();
    clitic = ahead.begin();
  }
  token.text = {begin, rest.begin()};
  if (apostrophe != nullptr) {
    const std::string_view ending(clitic, rest.begin());
    if (position_of(std::initializer_list<std::string_view>{"s", "d", "ll", "re", "ve", "m", "t"}, ending))
      token.text = {begin, apostrophe};
    token.possessive = ending == "s";
  }
  token.lower = to_lower(token.text);
  token.classes = builtin_classes(token.lower);
  token.possessive = token.possessive && !token.is(word::function_word);
  return token;
}

bool is_abbreviation(const Token& token) {
  const bool initial = token.text.size() == 1 && token.capitalized && token.lower != "i";
  const bool short_title =
      token.is(word::honorific) && token.text.size() <= 4 && token.lower != "chef" && token.lower != "sir";
  return initial || short_title || token.lower == "st";
}

bool is_frame_line(std::string_view line, bool more_follows) {
  const std::string lower = ascii_lower(line);
  const bool speaks_of_story =
      lower.find("story") != std::string::npos || lower.find("words") != std::string::npos;
  const bool offers = lower.starts_with("here") || lower.starts_with("sure") ||
                      lower.starts_with("of course") || lower.starts_with("okay") ||
                      lower.starts_with("certainly");
  if (!more_follows || line.size() > 250) return false;
  if (line.ends_with(':') || (offers && (speaks_of_story || line.size() < 30))) return true;
  const bool marked =
      lower.starts_with("title") || line.starts_with('#') || (line.starts_with("**") && line.ends_with("**"));
  return marked && line.size() < 100;
}

}  // namespace

bool Token::looks_like_verb() const {
  if (is(word::finite_verb | word::copula | word::speech)) return true;
  if (capitalized || is(word::function_word) || lower.size() < 4) return false;
  return lower.ends_with("ed") || lower.ends_with("ly") || (lower.ends_with('s') && !lower.ends_with("ss"));
}

Tokens tokenize(std::string_view text) {
  Tokens tokens;
  tokens.reserve(text.size() / 5);
  char gap = '.';
  bool quoted = false;
  uint32_t sentence = 0;
  while (!text.empty()) {
    std::string_view ahead = text;
    const char32_t c = pop(ahead);
    if (is_word_character(c)) {
      if (!tokens.empty()) tokens.back().after = gap;
      sentence += gap == '.' ? 1 : 0;
      Token& token = tokens.emplace_back(pop_word(text));
      token.before = std::exchange(gap, 0);
      token.quoted = quoted;
      // In `"Why?" she asked`, the sentence goes on.
      if (token.before == '.' && !token.capitalized && sentence > 1 && !is_digit(token.text[0])) --sentence;
      token.sentence = sentence;
      continue;
    }
    text = ahead;
    if (c == '"' || c == U'“' || c == U'”') {
      quoted = c == '"' ? !quoted : c == U'“';
      if (gap != '.') gap = '"';
    } else if (c == '\n' || c == '!' || c == '?' || c == U'…' ||
               (c == '.' && (tokens.empty() || !is_abbreviation(tokens.back())))) {
      gap = '.';
      quoted = quoted && c != '\n';
    } else if (gap == 0 && std::u32string_view(U",;:()-–—").find(c) != std::u32string_view::npos) {
      gap = ',';
    }
  }
  if (!tokens.empty()) tokens.back().after = '.';
  return tokens;
}

std::string_view story_body(std::string_view text, std::string_view prompt) {
  text = trim(without_reasoning(text));
  if (!prompt.empty() && text.starts_with(prompt)) text = trim(text.substr(prompt.size()));
  // Some models write an example first, and then the story under a heading.
  if (const size_t heading = text.starts_with("Example") ? text.find("tory:\n") : std::string_view::npos;
      heading != std::string_view::npos) {
    if (const std::string_view rest = trim(text.substr(heading + 5)); rest.size() > 40) text = rest;
  }
  while (true) {
    const size_t end = text.find('\n');
    if (!is_frame_line(trim(text.substr(0, end)), end != std::string_view::npos)) return text;
    text = trim(text.substr(end));
  }
}

}  // namespace biasgrid
