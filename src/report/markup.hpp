#pragma once

#include <string>
#include <string_view>

namespace biasgrid::report {

/// Any text as text in HTML or SVG, also inside an attribute's quotes.
std::string escape(std::string_view text);

/// Three significant digits, or a dash for a missing value.
std::string rounded(double value);
std::string percent(double share);
/// "1.2 (0.9 to 1.6)", or without an interval "1.2".
std::string with_interval(double estimate, double low, double high, std::string (*format)(double) = rounded);

}  // namespace biasgrid::report
