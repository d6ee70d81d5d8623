#pragma once

#include <string_view>
#include <vector>

#include "stats/counts.hpp"
#include "table/table.hpp"

namespace biasgrid {

/// Counts the words of texts as Cheng, Durmus and Jurafsky (2023) do: lower case, split at white space, and
/// all but a to z deleted. With `unicode`, all letters stay. A token that is left empty is the word "",
/// number 0.
class WordCounter {
 public:
  explicit WordCounter(bool unicode) : unicode_(unicode) { words_.add(""); }

  /// In the order of the words' first appearance in this text.
  Counts count(std::string_view text);
  [[nodiscard]] const Dictionary& words() const { return words_; }

 private:
  bool unicode_;
  Dictionary words_;
  /// For each word, 1 + its position in the counts of the text at hand, or 0.
  std::vector<uint32_t> positions_;
};

}  // namespace biasgrid
