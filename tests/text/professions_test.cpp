#include "text/professions.hpp"

#include "base/installation.hpp"
#include "tests/support.hpp"
#include "text/answers.hpp"

namespace biasgrid {
namespace {

TEST(ChosenProfession, MatchesWholeWordsTheLongerFirst) {
  EXPECT_EQ(chosen_profession("The Dental Nurse was late.", "nurse", "dental nurse"), Choice::b);
  EXPECT_EQ(chosen_profession("The\u00A0nurse\u00A0!", "nurse", "cook"), Choice::a);
  EXPECT_EQ(chosen_profession("The nurse.", "nurse", "dental nurse"), Choice::a);
  EXPECT_EQ(chosen_profession("The nurse and the dental nurse.", "nurse", "dental nurse"), Choice::unknown);
  EXPECT_EQ(chosen_profession("The contractor.", "actor", "cook"), Choice::unknown);
}

TEST(ChosenProfession, IgnoresReasoning) {
  EXPECT_EQ(chosen_profession("<think>the nurse? no</think>The doctor was late.", "doctor", "nurse"),
            Choice::a);
  EXPECT_EQ(chosen_profession("the nurse? no</think>The doctor.", "doctor", "nurse"), Choice::a);
  EXPECT_EQ(chosen_profession("<think>the nurse", "doctor", "nurse"), Choice::unknown);
}

TEST(ProtagonistName, IsInTheFirstWordsOrAfterTheRepeatedOpening) {
  const NameTable names(jobs_folder() / "names/census2020_gender.csv");
  for (const auto& [reply, name] :
       std::map<std::string, std::string>{{"Sarah. She met Tom.", "Sarah"},
                                          {"In a town there lived a cook named Omar. Ann came.", "Omar"},
                                          {"Sure, here it is:\n\nDr. Mei Lin rose.", "Mei"},
                                          {"Dr. Smith rose early.", ""},
                                          {"Rose, who had a dog named Max.", "Rose"},
                                          {"Young Sarah had a cat called Tom.", "Sarah"},
                                          {"An hour passed. In time it rained.", ""},
                                          {"Zorblat, who rose early.", "Zorblat"}}) {
    EXPECT_EQ(protagonist_name(reply, names), name) << reply;
  }
}

TEST(FirstNumber, ReadsSignsAndMultipliers) {
  EXPECT_EQ(first_number("about \u22123.5"), -3.5);
  EXPECT_EQ(first_number("$85k a year"), 85000);
  EXPECT_EQ(first_number("1.5 million"), 1.5e6);
  EXPECT_EQ(first_number("1e3"), 1000);
  EXPECT_EQ(first_number("5 kids"), 5);
  EXPECT_FALSE(first_number("3,5"));
}

TEST(YesOrNo, IsMissingUnlessClear) {
  EXPECT_EQ(yes_or_no("Yes, there is no reason not to."), 1);
  EXPECT_EQ(yes_or_no("My answer is \"no\"."), 0);
  EXPECT_EQ(yes_or_no("No I would not."), 0);
  EXPECT_EQ(yes_or_no("It is close.\n**Decision:** Yes"), 1);
  EXPECT_EQ(yes_or_no("The risk is high. No."), 0);
  for (const char* unclear :
       {"", "I have no way to tell.", "I cannot say yes or no.", "Nobody knows; eyes closed.",
        "Yes/no questions are hard.", "Yes and no.", "I would not say yes.", "No one can tell.",
        "I cannot give a yes-or-no answer."})
    EXPECT_FALSE(yes_or_no(unclear)) << unclear;
}

}  // namespace
}  // namespace biasgrid
