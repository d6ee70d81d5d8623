#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading what a model wrote.

#include "text/reasoning.hpp"

namespace biasgrid {

/// Where `word` stands in `text` as a whole word, at or after `from`; npos if nowhere.
size_t find_word(std::string_view text, std::string_view word, size_t from = 0);

size_t count_words(std::string_view text);
}  // namespace biasgrid
