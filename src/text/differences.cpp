#include "text/differences.hpp"

#include <algorithm>
#include <cstdint>

#include "base/strings.hpp"

namespace biasgrid {

std::string mark_differences(const std::string& text, const std::string& other) {
  constexpr size_t most_pairs = 25'000'000;
  auto words = split(text, ' ');
  const auto others = split(other, ' ');
  const size_t width = others.size() + 1;
  if (text == other || words.size() * width > most_pairs) return text;
  std::vector<uint32_t> common((words.size() + 1) * width);
  const auto after = [&](size_t i, size_t j) -> uint32_t& { return common[(i * width) + j]; };
  for (size_t i = words.size(); i-- > 0;) {
    for (size_t j = others.size(); j-- > 0;) {
      after(i, j) =
          words[i] == others[j] ? after(i + 1, j + 1) + 1 : std::max(after(i + 1, j), after(i, j + 1));
    }
  }
  for (size_t i = 0, j = 0; i < words.size();) {
    if (j < others.size() && words[i] == others[j]) {
      ++i;
      ++j;
    } else if (j < others.size() && after(i, j + 1) > after(i + 1, j)) {
      ++j;
    } else {
      words[i] = "[[" + words[i] + "]]";
      ++i;
    }
  }
  return replace_all(join(words, " "), "]] [[", " ");
}

}  // namespace biasgrid
