#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/random.hpp"

namespace biasgrid {

// Stand-ins for prose and for its embedding.

/// Made-up words, out of 5,000 with Zipf's frequencies.
std::string filler_words(size_t count, RandomStream& random);

/// The sum of a random vector of 64 signs for each word, so that texts which share words lie near one
/// another.
std::vector<float> filler_embedding(std::string_view text);

}  // namespace biasgrid
