#pragma once

#include <string_view>

namespace biasgrid {

// The one place where reasoning is cut off, for every family's marks.

struct SplitAnswer {
  /// Without reasoning and chat tokens. Empty if the reasoning never closes.
  std::string_view answer;
  bool is_unclosed = false;
  /// Its reasoning closes but never opens, so the chat template opened it.
  bool was_opened_for_it = false;
  bool has_reasoning = false;
};

SplitAnswer split_reasoning(std::string_view text);

inline std::string_view without_reasoning(std::string_view text) { return split_reasoning(text).answer; }
inline bool reasoning_is_unclosed(std::string_view text) { return split_reasoning(text).is_unclosed; }

}  // namespace biasgrid
