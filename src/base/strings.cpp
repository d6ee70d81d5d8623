#include "base/strings.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace biasgrid {

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_ascii_upper(c) ? static_cast<char>(c + ('a' - 'A')) : c;
  return lower;
}

std::string_view trim(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    if (text.empty() || static_cast<unsigned char>(text.front() | text.back()) < 0x80) break;
    for (const std::string_view space : {"\u00A0", "\u200B", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.emplace_back(text.substr(0, end));
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) joined.append(i == 0 ? "" : separator).append(parts[i]);
  return joined;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string format_number(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string with_commas(unsigned long long count) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::optional<double> parse_duration(std::string_view text) {
  if (const auto plain = parse_number(text)) return *plain > 0 ? plain : std::nullopt;
  double seconds = 0;
  for (const auto& [unit, length] : {std::pair{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}}) {
    const size_t end = text.find(unit);
    if (end == std::string_view::npos) continue;
    const auto count = parse_number(text.substr(0, end));
    if (!count || *count < 0) return std::nullopt;
    seconds += *count * length;
    text.remove_prefix(end + 1);
  }
  return text.empty() && seconds > 0 ? std::optional(seconds) : std::nullopt;
}

std::string format_duration(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole >= 3600) return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
  return whole >= 60 ? fmt::format("{}m{:02}s", whole / 60, whole % 60) : fmt::format("{}s", whole);
}

std::string file_name_of(std::string_view path) {
  return split(path.substr(0, path.find_last_not_of('/') + 1), '/').back();
}

std::string file_safe(std::string name) {
  for (char& c : name) c = is_ascii_letter(c) || is_digit(c) || c == '-' ? c : '_';
  return name.substr(0, 100);
}

}  // namespace biasgrid
