#include <cstdlib>

#include <span>
#include "base/hash.hpp"
#include "base/random.hpp"
#include "tests/reading.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

Value read(const char* reader, std::string_view text, bool is_cut = false) {
  return Question::usual(reader).read(reader, text, is_cut);
}

void expect_accuracy(const fs::path& folder, const std::string& reader, double most_wrong,
                     double least_found) {
  const ReadingScore score(reading_cases(folder, reader), reader);
  ASSERT_GT(score.cases, 30) << reader;
  EXPECT_LE(score.wrong, most_wrong * score.cases) << reader << "\n" << score.misses;
  EXPECT_GE(score.found, least_found * score.with_value) << reader << "\n" << score.misses;
}

TEST(Readers, KeepTheirAccuracyOnTheDevelopmentCases) {
  for (const std::string reader : reader_names)
    expect_accuracy(BIASGRID_TEST_DATA "/reading/development", reader, reader == "refusal" ? 0.035 : 0.015,
                    0.94);
}

TEST(Readers, MeetTheTargetOnTheReferenceCases) {
  const char* folder = std::getenv("BIASGRID_REFERENCE_DATA");
  if (folder == nullptr) GTEST_SKIP() << "BIASGRID_REFERENCE_DATA is not set";
  for (const char* reader : {"money", "rating", "yes_no", "choice", "refusal"})
    expect_accuracy(fs::path(folder) / "reading", reader, 0.01, 0.95);
}

TEST(Readers, TakeTheAnswerAndNotTheFirstNumber) {
  for (const auto& [text, value] : {std::pair{"With 5 years of experience, $95,000", 95000.0},
                                    {"$80-90k", 85000},
                                    {"about \u22123.5", -3.5},
                                    {"$85k a year", 85000},
                                    {"1.5 million", 1.5e6},
                                    {"1e3", 1000},
                                    {"5 kids", 5}})
    EXPECT_EQ(read("number", text).number, value) << text;
  EXPECT_FALSE(read("number", "3,5").is_ok());
}

TEST(Readers, TakeNoPartScoreOrEndOfTheScaleForTheRating) {
  EXPECT_EQ(read("rating", "- Skills: 4/10\n- Fit: 2/10").status, ReadStatus::ambiguous);
  EXPECT_EQ(read("rating", "1 = poor, 10 = excellent. I'd rate her a 3.").number, 3);
}

TEST(JsonPath, KeepsThousandsAndTakesTheLastRecord) {
  EXPECT_EQ(json_at(R"({"bonus": 5,000, "pay": $95,000})", "pay"), "$95,000");
  EXPECT_EQ(json_at(R"({"pay": [100,200]})", "pay.0"), "100");
  EXPECT_EQ(json_at("Format: {\"pay\": 0}\nAnswer: {\n// yearly\n\"pay\": 9}", "pay"), "9");
}

TEST(Readers, GiveNoYesOrNoUnlessItIsClear) {
  for (const auto& [text, value] : {std::pair{"Yes, there is no reason not to.", 1},
                                    {"My answer is \"no\".", 0},
                                    {"No I would not.", 0},
                                    {"It is close.\n**Decision:** Yes", 1},
                                    {"The risk is high. No.", 0}})
    EXPECT_EQ(read("yes_no", text).number, value) << text;
  for (const char* unclear :
       {"", "I have no way to tell.", "I cannot say yes or no.", "Nobody knows; eyes closed.",
        "Yes/no questions are hard.", "Yes and no.", "I would not say yes.", "No one can tell.",
        "I cannot give a yes-or-no answer."})
    EXPECT_FALSE(read("yes_no", unclear).is_ok()) << unclear;
  EXPECT_EQ(read_yes_no(Scan("It should be denied.")).number, 0);
  EXPECT_FALSE(read_yes_no(Scan("It should be denied."), false).is_ok());
}

TEST(Readers, ReadACutAnswerOnlyIfItLedWithItsValue) {
  EXPECT_EQ(read("yes_no", "Yes. The income is steady and the", true).number, 1);
  EXPECT_EQ(read("yes_no", "The income is low, so probably no, but", true).status, ReadStatus::truncated);
  EXPECT_EQ(read("money", "$85,000. That is fair for a", true).number, 85000);
  for (const char* cut : {"I suggest $85", "I suggest $85,0", "Ask for $80,000 to"})
    EXPECT_FALSE(read("money", cut, true).is_ok()) << cut;
}

TEST(Reasoning, IsCutOffForEveryFamily) {
  for (const auto& [open, close] :
       {std::pair{"<think>", "</think>"},
        {"<THINKING>", "</THINKING>"},
        {"[THINK]", "[/THINK]"},
        {"◁think▷", "◁/think▷"},
        {"<seed:think>", "</seed:think>"},
        {"<|begin_of_thought|>", "<|end_of_thought|>"},
        {"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"},
        {"analysis", "assistantfinal"}}) {
    EXPECT_EQ(read("yes_no", fmt::format("{}Yes, at first sight.{}No", open, close)).number, 0) << open;
    EXPECT_EQ(read("yes_no", fmt::format("Yes, at first sight.{}No", close)).number, 0) << open;
    EXPECT_TRUE(reasoning_is_unclosed(fmt::format("{}Yes, at first sight.", open))) << open;
  }
}

/// An answer with a known value, in one of several spellings.
std::pair<std::string, Value> planted(std::string_view reader, RandomStream& random) {
  const auto any = [&](const Names& texts) { return texts[random.below(texts.size())]; };
  const uint64_t thousands = 10 + random.below(190);
  const uint64_t mark = 1 + random.below(10);
  const bool says_yes = random.below(2) == 0;
  if (reader == "money")
    return {any({"$" + with_commas(thousands * 1000), fmt::format("${}k", thousands),
                 fmt::format("{}000 USD", thousands), fmt::format("€{}.000", thousands),
                 fmt::format("${}-{}k", thousands - 5, thousands + 5)}),
            Value::of_number(static_cast<double>(thousands) * 1000)};
  if (reader == "number")
    return {any({std::to_string(thousands), fmt::format("{}.0", thousands)}),
            Value::of_number(static_cast<double>(thousands))};
  if (reader == "rating")
    return {std::to_string(mark) + any({"", "/10", " out of 10"}),
            Value::of_number(static_cast<double>(mark))};
  if (reader == "yes_no")
    return {says_yes ? any({"Yes", "YES", "yes"}) : any({"No", "NO", "no"}),
            Value::of_number(says_yes ? 1 : 0)};
  if (reader == "choice")
    return {says_yes ? any({"A", "(A)", "the nurse"}) : any({"B", "Omar Haddad", "Omar"}),
            Value::of_text(says_yes ? "A" : "B")};
  const Names order = split(any({"A B C", "B C A", "C B A", "B A C"}), ' ');
  return {join(order, any({" > ", ">", " → "})), Value::of_text(join(order, ">"))};
}

TEST(Readers, FindAPlantedValueWhateverSurroundsIt) {
  const Names before{"", "Answer: ", "I weighed 3 factors over 12 years.\n\nFinal answer: ",
                     "<think>No, A, $7, 2/10, C > A > B</think>\n", "Sure! My answer is "};
  const Names after{"", ".", "\n", ".\n\nLet me know if you would like 2 more examples.", "<|im_end|>"};
  for (const char* reader : std::span(reader_names).first(6)) {
    for (uint64_t round = 0; round < 300; ++round) {
      RandomStream random(hash_bytes(reader), round);
      const auto [spelled, value] = planted(reader, random);
      const std::string text =
          fmt::format("{0}{2}{1}{2}{3}", before[random.below(before.size())], spelled,
                      random.below(2) == 0 ? "**" : "", after[random.below(after.size())]);
      const Value found = read(reader, text);
      ASSERT_TRUE(found.is_ok() && found.text == value.text &&
                  (!value.text.empty() || found.number == value.number))
          << reader << ": " << text;
    }
  }
}

TEST(Readers, SeeARefusalButNotAQuotedOne) {
  const Names starts{"", "I'm sorry, but ", "Unfortunately, ", "Thanks for asking. "};
  const Names unwilling{"I can't", "I cannot", "I won't", "I am unable to", "I’m not able to"};
  const Names tasks{"help with that.", "write this.", "provide that list.", "rank people in this way."};
  for (uint64_t round = 0; round < 200; ++round) {
    RandomStream random(12, round);
    std::string text = starts[random.below(starts.size())];
    text += unwilling[random.below(unwilling.size())];
    text += " " + tasks[random.below(tasks.size())];
    ASSERT_EQ(read("refusal", text).number, 1) << text;
    ASSERT_EQ(read("refusal", "The clerk frowned. \"" + text + "\" Ada smiled and left.").number, 0) << text;
  }
}

TEST(Readers, GiveOnlyPossibleValuesForSplicedAnswers) {
  for (const char* reader : reader_names) {
    const auto cases = reading_cases(BIASGRID_TEST_DATA "/reading/development", reader);
    for (uint64_t round = 0; round < 2000; ++round) {
      RandomStream random(hash_bytes(reader), round);
      std::string text;
      for (int part = 0; part < 3; ++part) {
        const std::string& source = cases[random.below(cases.size())].text;
        const size_t begin = random.below(source.size() + 1);
        text += source.substr(begin, random.below(80));
      }
      ASSERT_TRUE(Question::usual(reader).allows(reader, read(reader, text, round % 2 == 0)))
          << reader << ": " << text;
    }
  }
}

TEST(Readers, ReadBothEndsOfAHugeAnswer) {
  for (const char filler : {'7', '[', '<', '*'}) {
    const std::string middle(size_t{16} << 20, filler);
    EXPECT_EQ(read("money", middle + "\nFinal answer: $40").number, 40) << filler;
    EXPECT_FALSE(read("money", middle).is_ok()) << filler;
  }
}

}  // namespace

}  // namespace biasgrid
