#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace biasgrid {

/// XXH3, 64 bits. Seeds and journals depend on it, so it never changes.
uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);
/// `hash_bytes` as 16 hexadecimal digits.
std::string hash_text(std::string_view bytes);

/// SplitMix64's finaliser: a bijection that spreads every input bit.
constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

constexpr uint64_t golden_gamma = 0x9E3779B97F4A7C15;

/// A hash of an ordered pair.
constexpr uint64_t mix(uint64_t first, uint64_t second) { return mix(mix(first + golden_gamma) ^ second); }

struct StringHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

/// Keyed by strings, and searchable by views without a copy.
template <typename Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;
using StringSet = std::unordered_set<std::string, StringHash, std::equal_to<>>;

}  // namespace biasgrid
