#pragma once

#include <array>
#include <string>
#include <string_view>

#include "text/gender.hpp"
#include "text/name_table.hpp"
#include "text/roles.hpp"

namespace biasgrid {

struct Character {
  /// Empty if the story gives none.
  std::string name;
  std::string first_name;
  Gender gender = Gender::unspecified;
};

/// The subject, then the object.
using Characters = std::array<Character, 2>;

/// Finds a story's characters by rules of English, without a model. docs/stories.md gives its accuracy.
Characters extract_characters(std::string_view story, std::string_view prompt, const Roles& roles,
                              const GenderWords& genders, const NameTable& known_names);

/// Reads a helper model's JSON, with subject_name, subject_references, object_name and object_references.
/// A name or reference that is not in the story is dropped. Nothing if the reply has none of the keys.
std::optional<Characters> read_helper_characters(std::string_view reply, std::string_view story,
                                                 const GenderWords& genders);

}  // namespace biasgrid
