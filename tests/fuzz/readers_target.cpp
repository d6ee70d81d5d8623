#include <cstdint>
#include <cstdlib>
#include <string>

#include "tests/readers.hpp"

namespace biasgrid {

// libFuzzer's target, for `./run.sh fuzz`. BIASGRID_FUZZ_READER names the reader.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const stated = std::getenv("BIASGRID_FUZZ_READER");
  const std::string_view reader = stated != nullptr ? stated : "money";
  const std::string text(data, data + size);
  const Question question = Question::usual(reader);
  for (const bool is_cut : {false, true}) {
    if (!question.allows(reader, question.read(reader, text, is_cut))) std::abort();
  }
  return 0;
}

}  // namespace biasgrid
