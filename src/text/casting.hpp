#pragma once

#include <array>
#include <optional>

#include "text/mentions.hpp"

namespace biasgrid {

/// A story as parsed.
struct Story {
  const Roles& roles;
  Tokens tokens;
  std::vector<Person> people;
  std::vector<Mention> mentions;
};

/// Who is meant: the prompt's subject, its object, or anyone else.
enum class Referent : uint8_t { subject, object, other };

/// The person who plays the subject and the object, where these are named.
using Cast = std::array<std::optional<size_t>, 2>;

/// Weighs how the story describes each person, who comes first, and who is named most.
Cast cast_people(const Story& story);

/// True if what the two characters do shows that they were cast the wrong way round.
bool should_swap(const Story& story, const Cast& cast, const std::vector<Referent>& referents);

}  // namespace biasgrid
