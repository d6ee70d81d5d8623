#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/people.hpp"

namespace biasgrid {

/// Whom a prompt asks for: its subject, and its object if it has one.
class Roles {
 public:
  Roles(std::string_view subject, std::string_view object);

  /// Two if there is an object or the subject starts with "two".
  [[nodiscard]] size_t characters() const { return equals_ || !object_.words.empty() ? 2 : 1; }
  /// Two characters with no difference between them, who are taken in order of appearance.
  [[nodiscard]] bool equals() const { return equals_; }
  /// The classes of nouns that say what the two are to each other, if they are partners, siblings or friends.
  [[nodiscard]] uint32_t relation() const { return relation_; }
  [[nodiscard]] bool is_person_noun(const Token& token) const;
  /// Positive if the words describe the subject, negative if the object.
  [[nodiscard]] double lean(const Tokens& tokens, Span phrase) const;

 private:
  struct Role {
    /// Up to the head noun, which is the last.
    std::vector<std::string> words;
    [[nodiscard]] bool has(const Token& token) const;
  };

  Role subject_;
  Role object_;
  bool equals_ = false;
  uint32_t relation_ = 0;
};

}  // namespace biasgrid
