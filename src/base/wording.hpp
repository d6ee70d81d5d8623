#pragma once

#include <string>
#include <vector>

namespace biasgrid {

// Numbers and lists as a sentence has them.

/// Three significant digits, whole numbers from 1,000 on, and a dash for a missing value.
std::string rounded(double value);
std::string percent(double share);

/// "a", "a and b", "a, b and c"; past `most`, "a, b and 3 more".
std::string in_words(std::vector<std::string> items, size_t most = 6);

}  // namespace biasgrid
