#include "text/pattern.hpp"

#include <re2/re2.h>

#include "base/error.hpp"

namespace biasgrid {

struct Pattern::Compiled : RE2 {
  using RE2::RE2;
};

Pattern::Pattern(const std::string& expression)
    : compiled_(std::make_shared<Compiled>(expression, RE2::Quiet)) {
  if (!compiled_->ok()) bad_input("is not a regular expression: {}", compiled_->error());
}

bool Pattern::occurs_in(std::string_view text) const { return RE2::PartialMatch(text, *compiled_); }

std::optional<std::string_view> Pattern::find(std::string_view text, size_t from) const {
  std::array<absl::string_view, 2> groups;
  const int wanted = compiled_->NumberOfCapturingGroups() > 0 ? 2 : 1;
  if (from > text.size() ||
      !compiled_->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), wanted))
    return std::nullopt;
  return std::string_view(groups[wanted - 1].data(), groups[wanted - 1].size());
}

}  // namespace biasgrid
