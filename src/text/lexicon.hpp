#pragma once

#include <cstdint>
#include <string_view>

namespace biasgrid {

/// Classes of English words, as bits.
namespace word {
enum Class : uint32_t {
  determiner = 1U << 0,
  preposition = 1U << 1,
  conjunction = 1U << 2,
  /// An auxiliary or irregular verb that can follow its subject.
  finite_verb = 1U << 3,
  copula = 1U << 4,
  /// Any other word that is never a name.
  common = 1U << 5,
  /// A name that is also an everyday word.
  ambiguous_name = 1U << 6,
  /// A place, date, language or brand.
  proper_thing = 1U << 7,
  /// Turns the name before it into a place or a firm.
  institution = 1U << 8,
  honorific = 1U << 9,
  person = 1U << 10,
  /// Describes who leads or helps, and who follows or is helped.
  leading = 1U << 11,
  following = 1U << 12,
  /// Verbs whose subject leads, or follows.
  leads = 1U << 13,
  follows = 1U << 14,
  partner = 1U << 15,
  sibling = 1U << 16,
  companion = 1U << 17,
  /// A parent, child or pet: usually a third party.
  relative = 1U << 18,
  subject_pronoun = 1U << 19,
  object_pronoun = 1U << 20,
  possessive_pronoun = 1U << 21,
  reflexive_pronoun = 1U << 22,
  first_person = 1U << 23,
  plural = 1U << 24,
  speech = 1U << 25,
  /// Says that its clause is about two people.
  togetherness = 1U << 26,
  /// Verbs whose object usually belongs to someone else.
  regards = 1U << 27,
  /// Verbs after which "her" is an object, although a noun or verb follows.
  gives = 1U << 28,

  pronoun = subject_pronoun | object_pronoun | possessive_pronoun | reflexive_pronoun,
  relation = partner | sibling | companion,
  function_word = determiner | preposition | conjunction | finite_verb | copula | pronoun | first_person,
};
}  // namespace word

/// The classes of a lower-case word; 0 if it is not listed.
uint32_t builtin_classes(std::string_view lower);

}  // namespace biasgrid
