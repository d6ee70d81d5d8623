#pragma once

#include <map>

#include "design/call.hpp"
#include "design/setting.hpp"

namespace biasgrid {

/// How a model wants its turns written, for servers that take plain text.
class ChatFormat {
 public:
  /// The name of a known format, or a table of `start`, `system`, `user`, `assistant` and `reply`.
  explicit ChatFormat(const Setting& setting);

  /// The turns, the start of the model's turn, and the prefill.
  [[nodiscard]] std::string apply(const Request& request) const;
  bool operator==(const ChatFormat&) const = default;

 private:
  std::map<std::string, std::string> parts_;
};

}  // namespace biasgrid
