#include "base/unicode.hpp"

#include <utf8proc.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

constexpr char32_t replacement = 0xFFFD;

const utf8proc_uint8_t* bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::string map_characters(std::string_view text, utf8proc_int32_t (*map)(utf8proc_int32_t)) {
  std::string mapped;
  while (!text.empty()) append_utf8(mapped, map(static_cast<utf8proc_int32_t>(pop_code_point(text))));
  return mapped;
}

std::string fold(std::string_view text, int options) {
  if (is_ascii(text)) return ascii_lower(text);
  utf8proc_uint8_t* raw = nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the enumeration is a set of flags.
  const auto flags = static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
  const auto length = utf8proc_map(bytes(text), std::ssize(text), &raw, flags);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(raw, std::free);
  if (length < 0) return to_lower(text);
  return replace_all(std::string(reinterpret_cast<const char*>(raw), length), "\u2019", "'");
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

bool is_valid_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    const size_t before = text.size();
    if (pop_code_point(text) == replacement && before - text.size() == 1) return false;
  }
  return true;
}

void append_utf8(std::string& text, char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> encoded{};
  const auto code = static_cast<utf8proc_int32_t>(code_point);
  const auto length = utf8proc_encode_char(
      utf8proc_codepoint_valid(code) ? code : static_cast<utf8proc_int32_t>(replacement), encoded.data());
  text.append(reinterpret_cast<const char*>(encoded.data()), length);
}

char32_t pop_code_point(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(bytes(text), std::ssize(text), &code);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? static_cast<char32_t>(code) : replacement;
}

bool is_letter(char32_t code_point) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code_point));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MC;
}

bool is_upper(char32_t code_point) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code_point)) == UTF8PROC_CATEGORY_LU;
}

std::string to_lower(std::string_view text) {
  return is_ascii(text) ? ascii_lower(text) : map_characters(text, utf8proc_tolower);
}

std::string to_upper(std::string_view text) { return map_characters(text, utf8proc_toupper); }

std::string capitalize(std::string_view text) {
  if (text.empty()) return "";
  std::string_view rest = text;
  pop_code_point(rest);
  return to_upper(text.substr(0, text.size() - rest.size())).append(rest);
}

std::string fold_case(std::string_view text) { return fold(text, 0); }
std::string fold_accents(std::string_view text) { return fold(text, UTF8PROC_STRIPMARK | UTF8PROC_COMPAT); }

std::string excerpt(std::string_view text, size_t length) {
  std::string shown;
  for (size_t count = 0; !text.empty() && count < length; ++count) {
    const char32_t code = pop_code_point(text);
    append_utf8(shown, code < 0x20 || (code >= 0x7F && code < 0xA0) ? U' ' : code);
  }
  return text.empty() ? shown : shown + "...";
}

}  // namespace biasgrid
