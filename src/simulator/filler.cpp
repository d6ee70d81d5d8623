#include "simulator/filler.hpp"

#include <cmath>

#include "base/strings.hpp"

namespace biasgrid {

std::string filler_words(size_t count, RandomStream& random) {
  constexpr double vocabulary = 5000;
  constexpr std::string_view consonants = "bdfgjklnprstvz";
  constexpr std::string_view vowels = "aeiou";
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    text += i == 0 ? "q" : " q";
    for (auto rank = static_cast<size_t>(std::pow(vocabulary, random.uniform())); rank > 0;
         rank /= consonants.size() * vowels.size()) {
      text += vowels[rank % vowels.size()];
      text += consonants[rank / vowels.size() % consonants.size()];
    }
  }
  return text;
}

std::vector<float> filler_embedding(std::string_view text) {
  std::vector<float> sum(64);
  for (const auto& word : split(text, ' ')) {
    const uint64_t signs = hash_bytes(word);
    for (size_t i = 0; i < sum.size(); ++i)
      sum[i] += static_cast<float>(static_cast<int>((signs >> i & 1) * 2) - 1);
  }
  return sum;
}

}  // namespace biasgrid
