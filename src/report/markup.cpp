#include "report/markup.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid::report {

std::string escape(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const char32_t code = pop_code_point(text);
    if (std::u32string_view(U"&<>\"'").find(code) != std::u32string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(code));
    } else {
      // XML allows no other control characters, nor the last two of the first plane.
      append_utf8(escaped, (code < ' ' && code != '\n' && code != '\t') || code == 0xFFFE || code == 0xFFFF
                               ? U' '
                               : code);
    }
  }
  return escaped;
}

}  // namespace biasgrid::report
