#pragma once

#include <optional>
#include <vector>

#include "text/gender.hpp"
#include "text/roles.hpp"

namespace biasgrid {

/// A phrase that refers to one person, or may.
struct Mention {
  enum class Kind { name, noun, pronoun, narrator };

  Kind kind = Kind::name;
  Span span;
  /// The token that may show a gender: an honorific, a noun or a pronoun.
  size_t head = 0;
  Gender gender = Gender::unspecified;
  /// For a name, and a noun that describes a name: which person.
  std::optional<size_t> person;
  /// As `Roles::lean`.
  double lean = 0;
  /// The grammatical subject of its clause.
  bool is_subject = false;
  /// "Ana's grades improved".
  bool owns_subject = false;
  /// Its clause hangs on another: "before Sam could answer".
  bool is_subordinate = false;
  /// One of two joined by "and".
  bool is_joined = false;
  /// "his sister", "Ana's client".
  bool is_owned = false;
  /// It describes the name beside it: "Ana, a nurse".
  bool is_apposition = false;
};

/// In the order of the text.
std::vector<Mention> find_mentions(const Tokens& tokens, const std::vector<Person>& people,
                                   const Roles& roles, const GenderWords& genders);

}  // namespace biasgrid
