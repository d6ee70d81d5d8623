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

}  // namespace
}  // namespace biasgrid
