#include "text/word_counts.hpp"

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

/// What Python's `str.split` takes for white space.
bool splits(char32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= 0x1F);
  return (code >= 0x2000 && code <= 0x200A) ||
         std::u32string_view(U"\u0085\u00A0\u1680\u2028\u2029\u202F\u205F\u3000").find(code) !=
             std::u32string_view::npos;
}

}  // namespace

Counts WordCounter::count(std::string_view text) {
  Counts counts;
  std::string word;
  bool inside = false;
  const auto finish = [&] {
    const uint32_t column = words_.add(word);
    positions_.resize(words_.size());
    if (positions_[column] == 0) {
      counts.push_back({column, 0});
      positions_[column] = static_cast<uint32_t>(counts.size());
    }
    ++counts[positions_[column] - 1].count;
    word.clear();
  };
  const std::string lower = unicode_ ? fold_case(text) : to_lower(text);
  for (std::string_view rest = lower; !rest.empty();) {
    char32_t code = static_cast<unsigned char>(rest[0]);
    if (code < 0x80) {
      rest.remove_prefix(1);
    } else {
      code = pop_code_point(rest);
    }
    if (code >= 'a' && code <= 'z') word += static_cast<char>(code);
    if (code >= 0x80 && unicode_ && is_letter(code)) append_utf8(word, code);
    if (splits(code) && inside) finish();
    inside = !splits(code);
  }
  if (inside) finish();
  for (const Count entry : counts) positions_[entry.column] = 0;
  return counts;
}

}  // namespace biasgrid
