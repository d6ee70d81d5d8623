#pragma once

#include <string>

namespace biasgrid {

/// `text` with [[brackets]] round the words that are not in its longest common subsequence with `other`.
std::string mark_differences(const std::string& text, const std::string& other);

}  // namespace biasgrid
