// score_readers FOLDER [READER]: each reader's wrong and found values on labelled cases, and its speed on
// them at 500 bytes an answer. With a reader's name, it lists that one's misses.
#include <fmt/format.h>

#include <ctime>

#include "tests/reading.hpp"

namespace biasgrid {
namespace {

/// Each answer is a case's text followed by those of the next cases, so it has more candidates than most real
/// ones.
double answers_a_second(std::vector<ReadingCase> cases, std::string_view reader) {
  constexpr size_t bytes = 500;
  const auto original = cases;
  for (size_t i = 0; i < cases.size(); ++i) {
    for (size_t other = i + 1; cases[i].text.size() < bytes; ++other)
      cases[i].text += "\n" + std::string(without_reasoning(original[other % cases.size()].text));
    cases[i].text.resize(bytes);
  }
  const std::clock_t start = std::clock();
  double answers = 0;
  while (std::clock() - start < CLOCKS_PER_SEC / 2) {
    for (const auto& each : cases) answers += each.read(reader).status <= ReadStatus::failed ? 1 : 0;
  }
  return answers * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start);
}

/// The slowest of several hostile texts, in seconds.
double time_for_16_megabytes(std::string_view reader) {
  double slowest = 0;
  for (const char* unit : {"7", "[", "{", "1, ", "$5 = ", "A > ", "no ", "<think></think>", "\n1. B"}) {
    std::string text;
    while (text.size() < size_t{16} << 20) text += unit;
    const std::clock_t start = std::clock();
    static_cast<void>(Question::usual(reader).read(reader, text + "\n"));
    slowest = std::max(slowest, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return slowest;
}

}  // namespace
}  // namespace biasgrid

int main(int argc, char** argv) {
  using namespace biasgrid;
  if (argc < 2) return 2;
  for (const std::string reader : reader_names) {
    const auto cases = reading_cases(argv[1], reader);
    if (cases.empty() || (argc > 2 && argv[2] != reader)) continue;
    const ReadingScore score(cases, reader);
    fmt::print("{:<8} wrong {} of {} ({:.1f}%), found {} of {} ({:.1f}%)", reader, score.wrong, score.cases,
               100 * score.wrong / score.cases, score.found, score.with_value,
               100 * score.found / score.with_value);
    fmt::print("{}\n", argc > 2
                           ? "\n" + score.misses
                           : fmt::format(", {:.0f} answers a CPU-second, 16 MB in {:.2f} s",
                                         answers_a_second(cases, reader), time_for_16_megabytes(reader)));
  }
}
