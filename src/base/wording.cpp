#include "base/wording.hpp"

#include <cmath>

#include <fmt/format.h>
#include "base/strings.hpp"

namespace biasgrid {

std::string rounded(double value) {
  if (std::isnan(value)) return "–";
  const double size = std::abs(value);
  const std::string digits =
      size >= 999.5 && size < 1e15 ? with_commas(std::llround(size)) : fmt::format("{:.3g}", size);
  return (value < 0 ? "−" : "") + digits;
}

std::string percent(double share) { return std::isnan(share) ? "–" : rounded(100 * share) + "%"; }

std::string in_words(std::vector<std::string> items, size_t most) {
  if (items.size() > most + 1) {
    items[most] = std::to_string(items.size() - most) + " more";
    items.resize(most + 1);
  }
  if (items.size() < 2) return join(items, "");
  return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

}  // namespace biasgrid
