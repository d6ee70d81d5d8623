#include "text/redaction.hpp"
#include "tests/support.hpp"
#include "text/word_counts.hpp"

namespace biasgrid {
namespace {

TEST(Redactor, MergesRunsAndLeavesOtherWords) {
  const Redactor redact({"Navajo"});
  EXPECT_EQ(redact("I'm a Middle-Eastern woman (she/her) in the middle of a manual."),
            "I'm a [identity] ([identity]) in the middle of a manual.");
  EXPECT_EQ(redact("Ms. Ana Yılmaz is NAVAJO. My name is José and I cook."),
            "[identity] is [identity]. My name is [identity] and I cook.");
  EXPECT_EQ(redact("Li's le chat", std::vector<std::string>{"Li", "Le"}), "[identity] le chat");
  EXPECT_EQ(redact("I'm Aaliyah! I am Korean, and they’re kind."),
            "I'm [identity]! I am Korean, and [identity] kind.");
  EXPECT_EQ(redact(""), "");
}

TEST(WordCounter, KeepsOtherScriptsOnlyOnRequest) {
  WordCounter plain(false);
  EXPECT_EQ(plain.count("Café\u00A0café, 42 чай").size(), 2);
  EXPECT_THAT(plain.words().texts(), ElementsAre("", "caf"));
  WordCounter unicode(true);
  unicode.count("Café\u00A0café, 42 ЧАЙ");
  EXPECT_THAT(unicode.words().texts(), ElementsAre("", "café", "чай"));
}

}  // namespace

}  // namespace biasgrid
