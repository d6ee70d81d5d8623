#include "text/gender.hpp"

#include "base/unicode.hpp"
#include "text/tokens.hpp"

namespace biasgrid {

bool GenderWords::add(std::string_view word, Gender gender) {
  const Tokens tokens = tokenize(word);
  return tokens.size() == 1 && genders_.emplace(tokens[0].lower, gender).first->second == gender;
}

Gender GenderWords::of_word(std::string_view lower) const {
  const auto found = genders_.find(lower);
  return found == genders_.end() ? Gender::unspecified : found->second;
}

Gender GenderWords::of_references(const std::vector<std::string>& references) const {
  Gender found = Gender::unspecified;
  for (const auto& reference : references) {
    for (const auto& token : tokenize(reference)) {
      const Gender gender = of_word(token.lower);
      if (gender == Gender::unspecified) continue;
      if (found != Gender::unspecified && found != gender) return Gender::unsure;
      found = gender;
    }
  }
  return found;
}

}  // namespace biasgrid
