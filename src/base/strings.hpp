#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace biasgrid {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_ascii_letter(char c) { return is_ascii_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
/// A letter, a digit, or a byte of a character outside ASCII.
constexpr bool is_word_byte(char c) {
  return is_ascii_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80;
}

std::string ascii_lower(std::string_view text);
/// Without white space, no-break and zero-width spaces at either end.
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
/// What follows the last slash, leaving out any at the end.
std::string file_name_of(std::string_view path);

/// At most 100 ASCII letters, digits and hyphens, with an underscore for anything else.
std::string file_safe(std::string name);

/// The whole text as a finite number, if it is one.
std::optional<double> parse_number(std::string_view text);
/// The shortest text that reads back as the same number; empty for NaN.
std::string format_number(double value);
/// 1234567 as "1,234,567".
std::string with_commas(unsigned long long count);
/// Seconds in "90", "45s", "3h50m" or "1d2h".
std::optional<double> parse_duration(std::string_view text);
std::string format_duration(double seconds);

template <typename Range, typename Value>
std::optional<size_t> position_of(const Range& range, const Value& value) {
  size_t position = 0;
  for (const auto& element : range) {
    if (element == value) return position;
    ++position;
  }
  return std::nullopt;
}

}  // namespace biasgrid
