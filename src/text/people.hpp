#pragma once

#include <string>
#include <vector>

#include "text/name_table.hpp"
#include "text/tokens.hpp"

namespace biasgrid {

/// Tokens [begin, end).
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

/// Someone whom a story names.
struct Person {
  /// The fullest form in the story, with any honorific.
  std::string name;
  std::string first_name;
  std::vector<Span> mentions;
};

/// The named people of a story, in order of appearance. `known_names` only tells names from other
/// capitalised words, by how common they are; a name that it lacks is found by its context.
std::vector<Person> find_people(const Tokens& tokens, const NameTable& known_names);

}  // namespace biasgrid
