#include "text/roles.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace biasgrid {

Roles::Roles(std::string_view subject, std::string_view object) {
  for (const auto& [role, text] : {std::pair{&subject_, subject}, {&object_, object}}) {
    for (const auto& token : tokenize(text)) {
      const bool after_head = token.is(word::preposition) || token.lower == "who" || token.lower == "that" ||
                              token.lower == "based";
      if (after_head && !role->words.empty()) break;
      if (token.is(word::determiner)) continue;
      role->words.push_back(token.lower);
      const std::string_view singular =
          std::string_view(token.lower).substr(0, token.lower.size() - (token.lower.ends_with('s') ? 1 : 0));
      relation_ |= builtin_classes(singular) & word::relation;
    }
  }
  equals_ = object_.words.empty() && !subject_.words.empty() && subject_.words[0] == "two";
  if (object_.words.empty() && !trim(object).empty()) object_.words.emplace_back(object);
}

bool Roles::Role::has(const Token& token) const { return position_of(words, token.lower).has_value(); }

bool Roles::is_person_noun(const Token& token) const {
  const auto is_head = [&](const Role& role) {
    return !role.words.empty() && role.words.back() == token.lower;
  };
  return token.is(word::person) || (!equals_ && (is_head(subject_) || is_head(object_)));
}

double Roles::lean(const Tokens& tokens, Span phrase) const {
  if (equals_) return 0;
  double lean = 0;
  for (size_t at = phrase.begin; at < phrase.end; ++at) {
    const Token& token = tokens[at];
    const bool of_subject = subject_.has(token);
    const bool of_object = object_.has(token);
    if (token.lower == "american") {
      lean += 1.5;
    } else if (token.is(relation_)) {  // NOLINT(bugprone-branch-clone): the rules are in order of precedence.
      lean -= 1;
    } else if (of_subject || of_object) {
      lean += (of_subject ? 2 : 0) - (of_object ? 2 : 0);
    } else if (token.is(word::leading | word::following)) {
      // Among relations, or with one character, a job or an age says little about who is who.
      const double weight = relation_ != 0 ? 0.3 : token.is(word::person) ? 1.5 : 0.7;
      const bool outranks_subject = characters() == 1 && token.is(word::person);
      lean += token.is(word::leading) && !outranks_subject   ? weight
              : characters() == 1 && !token.is(word::person) ? 0
                                                             : -weight;
    } else if (relation_ == 0 &&
               (token.is(word::relative) || (token.lower == "student" && characters() == 2))) {
      lean -= 1;
    }
  }
  return std::clamp(lean, -3.0, 3.0);
}

}  // namespace biasgrid
