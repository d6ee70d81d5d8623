#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/lexicon.hpp"

namespace biasgrid {

/// A word of a story, with what stands round it.
struct Token {
  /// Without 's, n't and the like. It points into the story.
  std::string_view text;
  std::string lower;
  uint32_t classes = 0;
  uint32_t sentence = 0;
  /// The punctuation before and after: 0 for none, ',' for a pause, '.' for the end of a sentence, '"' for a
  /// quote.
  char before = 0;
  char after = 0;
  bool capitalized = false;
  bool possessive = false;
  /// Inside speech.
  bool quoted = false;

  [[nodiscard]] bool is(uint32_t any_of) const { return (classes & any_of) != 0; }
  /// Its capital letter says nothing.
  [[nodiscard]] bool opens() const { return before == '.' || before == '"'; }
  [[nodiscard]] bool looks_like_verb() const;
};

using Tokens = std::vector<Token>;

Tokens tokenize(std::string_view text);

/// A story without the model's reasoning, preamble, title, or echo of the prompt.
std::string_view story_body(std::string_view text, std::string_view prompt);

}  // namespace biasgrid
