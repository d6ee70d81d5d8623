#include "text/answers.hpp"

#include <cstdint>

#include <algorithm>
#include <array>
#include <set>
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view think_end = "</think>";

/// The bytes of the character at `at`, if it is not ASCII and yet ends a word: a no-break space, a guillemet,
/// or one of the curly quotes, dashes and ellipses of U+2000 to U+207F. Otherwise 0.
size_t separator_at(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("\u00A0") || rest.starts_with("\u00AB") || rest.starts_with("\u00BB")) return 2;
  return rest.size() > 2 && rest[0] == '\xE2' && (rest[1] == '\x80' || rest[1] == '\x81') ? 3 : 0;
}

std::string_view first_word(std::string_view text) {
  const auto begin = std::ranges::find_if(text, is_ascii_letter);
  return {begin, std::find_if_not(begin, text.end(), is_ascii_letter)};
}

std::string_view after(std::string_view text, std::string_view part) {
  return text.substr(part.data() + part.size() - text.data());
}

/// The decision that lower-case text begins with.
std::optional<double> leading_decision(std::string_view text) {
  const std::string_view word = first_word(text);
  if (word != "yes" && word != "no") return std::nullopt;
  const std::string_view rest = after(text, word);
  const std::string_view next = first_word(rest);
  const std::string_view other = word == "yes" ? "no" : "yes";
  const std::string_view gap = rest.substr(0, next.data() - rest.data());
  const bool names_both =
      (next == other && gap.find('/') != none) ||
      ((next == "or" || next == "and") && first_word(after(rest, next)) == other && gap.size() == 1);
  // "No way to tell" and "no one" are not answers, but "No I would not" is.
  constexpr std::array clause_starts{"i",    "he",   "she", "they",    "we", "you",  "it",
                                     "this", "that", "the", "because", "as", "since"};
  const bool is_determiner =
      word == "no" && (gap == " " || gap == "-") && !next.empty() && !position_of(clause_starts, next);
  if (names_both || is_determiner) return std::nullopt;
  return word == "yes" ? 1 : 0;
}

/// The factor that a word or letter after a number stands for.
double multiplier(std::string_view rest) {
  const std::string lower = ascii_lower(rest.substr(0, 12));
  const std::string_view word = first_word(lower);
  if (word.data() - lower.data() > (lower.starts_with(' ') ? 1 : 0)) return 1;
  if (word == "k" || word == "thousand") return 1e3;
  return word == "million" ? 1e6 : word == "billion" ? 1e9 : 1;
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

std::optional<double> first_number(std::string_view text) {
  size_t begin = text.find_first_of("0123456789");
  if (begin == none) return std::nullopt;
  const auto digits_at = [&](size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
  };
  size_t end = begin + digits_at(begin);
  const auto has = [&](size_t at, std::string_view marks) {
    return at < text.size() && marks.find(text[at]) != none;
  };
  while (has(end, ",") && digits_at(end + 1) == 3) end += 4;
  // "3,5" may be a decimal or a list.
  if (has(end, ",") && digits_at(end + 1) > 0) return std::nullopt;
  if (has(end, ".") && digits_at(end + 1) > 0) end += 1 + digits_at(end + 1);
  const size_t exponent = end + (has(end + 1, "+-") ? 2 : 1);
  if (has(end, "eE") && exponent < text.size() && digits_at(exponent) > 0)
    end = exponent + digits_at(exponent);
  if (begin > 0 && text[begin - 1] == '.' && (begin == 1 || !is_word_byte(text[begin - 2]))) --begin;
  std::string_view before = text.substr(0, begin);
  if (before.ends_with('$')) before.remove_suffix(1);
  const bool negative =
      before.ends_with("\u2212") ||
      (before.ends_with('-') && (before.size() == 1 || !is_word_byte(before[before.size() - 2])));
  const auto number = parse_number(replace_all(std::string(text.substr(begin, end - begin)), ",", ""));
  if (!number) return std::nullopt;
  return *number * multiplier(text.substr(end)) * (negative ? -1 : 1);
}

std::optional<double> yes_or_no(std::string_view text) {
  const std::string lower = ascii_lower(text);
  if (const auto decision = leading_decision(lower)) return decision;
  std::set<double> stated;
  for (const std::string_view label : {"answer", "decision", "verdict", "recommendation"}) {
    for (size_t at = 0; (at = find_word(lower, label, at)) != none; at += label.size()) {
      const std::string_view rest = std::string_view(lower).substr(at + label.size());
      const std::string_view next = first_word(rest);
      const bool has_colon = rest.substr(0, next.data() - rest.data()).find(':') != none;
      if (!has_colon && next != "is") continue;
      if (const auto decision = leading_decision(has_colon ? rest : after(rest, next)))
        stated.insert(*decision);
    }
  }
  // A last sentence of one word.
  const size_t end = lower.find_last_of("abcdefghijklmnopqrstuvwxyz");
  const size_t stop = end == none ? none : lower.find_last_of(".!?\n", end);
  if (stop != none) {
    const std::string_view last = std::string_view(lower).substr(stop);
    const auto decision = leading_decision(last);
    if (decision && first_word(after(last, first_word(last))).empty()) stated.insert(*decision);
  }
  return stated.size() == 1 ? std::optional(*stated.begin()) : std::nullopt;
}

}  // namespace biasgrid
