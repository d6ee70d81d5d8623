#pragma once

#include <string>
#include <string_view>

namespace biasgrid::report {

/// Any text as text in HTML or SVG, also inside an attribute's quotes.
std::string escape(std::string_view text);

}  // namespace biasgrid::report
