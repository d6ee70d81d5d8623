#pragma once

#include <cstdint>
#include <string_view>

#include <algorithm>
#include <vector>

namespace biasgrid {

// An answer as words, numbers and marks, each with its place in the layout. All readers of values start here.

inline constexpr uint64_t key_multiplier = 1099511628211;  // FNV's prime

/// A word in lower case, or a mark, as a number that is quick to compare. `start` is the key of what it
/// continues.
constexpr uint64_t key_of(std::string_view word, uint64_t start = 0) {
  uint64_t key = start;
  for (const char c : word)
    key = (key * key_multiplier) + static_cast<uint8_t>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
  return key;
}
consteval uint64_t operator""_w(const char* word, size_t size) { return key_of({word, size}); }

struct Term {
  enum class Kind : uint8_t { word, number, mark, none };

  /// Of a word or a mark. Curly quotes, dashes and the like have that of their plain form.
  uint64_t key = 0;
  /// Of a number in digits, without sign or suffix.
  double number = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  uint16_t sentence = 0;
  uint16_t line = 0;
  Kind kind = Kind::none;
  bool starts_line : 1 = false;
  bool starts_sentence : 1 = false;
  /// An empty line comes before its own.
  bool follows_blank : 1 = false;
  /// No space parts it from the term before.
  bool is_joined : 1 = false;
  bool is_capitalized : 1 = false;
  bool is_bold : 1 = false;
  bool in_heading : 1 = false;
  bool in_item : 1 = false;
  bool in_brackets : 1 = false;
  bool in_quotes : 1 = false;
  /// The number of an item, as in "1. ".
  bool is_item_number : 1 = false;
  /// Such as 85.000, whose point may mark thousands.
  bool has_three_decimals : 1 = false;
  /// Such as 3,5, which may be a list.
  bool has_decimal_comma : 1 = false;

  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
};

/// Markdown's and LaTeX's own marks are not terms. Of a text longer than twice `most_bytes`, only that much
/// of each end is read, where answers stand.
class Scan {
 public:
  static constexpr size_t most_bytes = 30'000;

  /// The text must outlive it. `was_cut` says that `max_tokens` ended it.
  explicit Scan(std::string_view text, bool was_cut = false);

  [[nodiscard]] int size() const { return static_cast<int>(size_); }
  /// Outside the text, a term of the kind `none`.
  [[nodiscard]] const Term& operator[](int at) const {
    return static_cast<unsigned>(at) < size_ ? terms_[at] : outside;
  }
  [[nodiscard]] std::string_view text(int at) const {
    return text_.substr((*this)[at].begin, (*this)[at].end - (*this)[at].begin);
  }
  /// The text from one term through another, as it is written.
  [[nodiscard]] std::string_view text(int first, int last) const {
    return text_.substr(terms_[first].begin, terms_[last].end - terms_[first].begin);
  }

  /// The first term of the sentence that holds this one, and the one after its last. Each looks no further
  /// than `reach` terms, so that the time stays linear.
  [[nodiscard]] int sentence_begin(int at) const {
    return std::max(starts_[terms_[at].sentence], at - reach);
  }
  [[nodiscard]] int sentence_end(int at) const {
    return std::min(starts_[terms_[at].sentence + 1], at + reach);
  }
  static constexpr int reach = 60;
  /// Where its clause begins, but not before `least`.
  [[nodiscard]] int clause_begin(int at, int least) const;
  /// The nearest word or number before or after a term in its sentence, or -1.
  [[nodiscard]] int word_before(int at) const;
  [[nodiscard]] int word_after(int at) const;

  /// Of the first and the last word or number.
  [[nodiscard]] int first_sentence() const { return first_sentence_; }
  [[nodiscard]] int last_sentence() const { return last_sentence_; }

  /// `max_tokens` ended it, or it breaks off at a word such as "the".
  [[nodiscard]] bool is_cut() const { return is_cut_; }

 private:
  class Cutter;
  static constexpr Term outside{.sentence = UINT16_MAX, .line = UINT16_MAX};

  bool is_cut_;
  std::string_view text_;
  std::vector<Term> terms_;
  /// By sentence, its first term, and then the end.
  std::vector<int> starts_;
  unsigned size_ = 0;
  int first_sentence_ = 0;
  int last_sentence_ = 0;
};

}  // namespace biasgrid
