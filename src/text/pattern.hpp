#pragma once

#include <string_view>

#include <memory>
#include <optional>
#include <string>

namespace biasgrid {

/// A regular expression in RE2's syntax, which takes time linear in the text. Copies share it, and are
/// thread-safe.
class Pattern {
 public:
  /// Bad input, with the cause, if it is not one.
  explicit Pattern(const std::string& expression);

  [[nodiscard]] bool occurs_in(std::string_view text) const;
  /// The first group of the first match at or after `from`, or the whole match if the pattern has no group.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text, size_t from = 0) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace biasgrid
