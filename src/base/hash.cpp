#include "base/hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace biasgrid {

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string hash_text(std::string_view bytes) { return fmt::format("{:016x}", hash_bytes(bytes)); }

}  // namespace biasgrid
