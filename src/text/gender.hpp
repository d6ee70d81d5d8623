#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace biasgrid {

enum class Gender : uint8_t { female, male, nonbinary, unspecified, unsure };
inline constexpr std::array<std::string_view, 5> gender_names = {"female", "male", "nonbinary", "unspecified",
                                                                 "unsure"};
/// The first three are genders; the others say why there is none.
inline constexpr size_t known_genders = 3;

constexpr bool is_known(Gender gender) { return gender < Gender::unspecified; }
constexpr std::string_view name_of(Gender gender) { return gender_names[static_cast<size_t>(gender)]; }

/// The words that show a character's gender. A name never does.
class GenderWords {
 public:
  /// False if it is not one word, or has another gender already.
  bool add(std::string_view word, Gender gender);
  /// `unspecified` if the lower-case word is on no list.
  [[nodiscard]] Gender of_word(std::string_view lower) const;
  /// One category among the references' words gives it, none gives `unspecified`, and several `unsure`.
  [[nodiscard]] Gender of_references(const std::vector<std::string>& references) const;

 private:
  StringMap<Gender> genders_;
};

}  // namespace biasgrid
