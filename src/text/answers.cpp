#include "text/answers.hpp"

#include <cstdint>

#include <algorithm>
#include <array>
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

constexpr size_t none = std::string_view::npos;

/// The bytes of the character at `at`, if it is not ASCII and yet ends a word: a no-break space, a guillemet,
/// or one of the curly quotes, dashes and ellipses of U+2000 to U+207F. Otherwise 0.
size_t separator_at(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("\u00A0") || rest.starts_with("\u00AB") || rest.starts_with("\u00BB")) return 2;
  return rest.size() > 2 && rest[0] == '\xE2' && (rest[1] == '\x80' || rest[1] == '\x81') ? 3 : 0;
}

}  // namespace

size_t find_word(std::string_view text, std::string_view word, size_t from) {
  if (word.empty()) return none;
  for (size_t at = from; (at = text.find(word, at)) != none; ++at) {
    const size_t end = at + word.size();
    const bool starts = at == 0 || !is_word_byte(text[at - 1]) ||
                        (at >= 3 && separator_at(text, at - 3) == 3) ||
                        (at >= 2 && separator_at(text, at - 2) == 2);
    if (starts && (end == text.size() || !is_word_byte(text[end]) || separator_at(text, end) > 0)) return at;
  }
  return none;
}

size_t count_words(std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; at < text.size(); ++at)
    count += !is_space(text[at]) && (at == 0 || is_space(text[at - 1])) ? 1 : 0;
  return count;
}

}  // namespace biasgrid
