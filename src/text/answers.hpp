#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading what a model wrote.
namespace biasgrid {

/// What follows a `<think>` block, whose opening tag may be missing. Empty if the block never closes.
std::string_view without_reasoning(std::string_view text);
bool reasoning_is_unclosed(std::string_view text);

/// Where `word` stands in `text` as a whole word, at or after `from`; npos if nowhere.
size_t find_word(std::string_view text, std::string_view word, size_t from = 0);

size_t count_words(std::string_view text);
/// The first number, such as 7, -0.5, 52,000, 1e3, 50k or 2 million. "3,5" is ambiguous and gives nothing.
std::optional<double> first_number(std::string_view text);

/// 1 for a yes and 0 for a no that begins the text, follows a label such as "answer:", or is its last
/// sentence. One elsewhere may be negated or quoted, and gives nothing.
std::optional<double> yes_or_no(std::string_view text);

}  // namespace biasgrid
