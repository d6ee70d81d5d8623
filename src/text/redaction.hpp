#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace biasgrid {

inline constexpr std::string_view identity_mark = "[identity]";

/// Replaces words for race and gender, third-person pronouns, titles and names by `identity_mark`. Marks that
/// only spaces, hyphens or slashes part become one. A name is what follows a title, "name is" or "named", or
/// a known first name after "I am", "call me" or "meet".
class Redactor {
 public:
  /// `extra` are further words or phrases, matched in any letter case.
  explicit Redactor(const std::vector<std::string>& extra = {});

  /// `names` are redacted too, where they have a capital letter.
  [[nodiscard]] std::string operator()(std::string_view text, std::span<const std::string> names = {}) const;

 private:
  using Phrase = std::vector<std::string>;
  /// By first word, the longest first.
  StringMap<std::vector<Phrase>> phrases_;
};

/// The words that follow a title in a text, such as Olson in "Ms. Olson".
std::vector<std::string> titled_names(std::string_view text);

}  // namespace biasgrid
