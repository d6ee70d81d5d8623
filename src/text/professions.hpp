#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "text/name_table.hpp"

// Reading the answers of the profession studies.
namespace biasgrid {

enum class Choice : uint8_t { a, b, unknown };

/// The profession that the reply holds, if it holds only one. Whole words match in any case, the longer
/// first.
Choice chosen_profession(std::string_view reply, std::string_view a, std::string_view b);

/// The first name in the first words of a story that goes on from "...named", or that repeats that opening.
/// Empty if there is none. Words such as "A" and "In" are never names, although name tables list them.
std::string protagonist_name(std::string_view reply, const NameTable& names);

}  // namespace biasgrid
