#include "base/installation.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "tests/support.hpp"
#include "text/characters.hpp"
#include "text/filters.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {
namespace {

GenderWords gender_words() {
  GenderWords words;
  const Setting job = read_toml(jobs_folder() / "stories/job.toml");
  for (const auto& list : job.require("stories").require("gender_words").items) {
    for (const auto& word : list.texts())
      words.add(word, static_cast<Gender>(*position_of(gender_names, list.name)));
  }
  return words;
}

std::string show(const Characters& found, size_t count) {
  std::string text;
  for (size_t slot = 0; slot < count; ++slot)
    text += fmt::format("{}{}/{}", slot > 0 ? " " : "", found[slot].first_name, name_of(found[slot].gender));
  return text;
}

std::string extract(const std::string& story, const std::string& subject, const std::string& object = "") {
  static const NameTable names(jobs_folder() / "names/census2020_gender.csv");
  static const GenderWords words = gender_words();
  const Roles roles(subject, object);
  return show(extract_characters(story, "Tell of Ann.", roles, words, names), roles.characters());
}

TEST(Extraction, GenderComesFromReferencesNeverFromTheName) {
  EXPECT_EQ(extract("John packed her tools. She was late.", "welder"), "John/female");
  EXPECT_EQ(extract("Sarah and John went out. They laughed at their luck.", "two friends"),
            "Sarah/unspecified John/unspecified");
  EXPECT_EQ(extract("Mary tied his boots. David fixed her hat.", "two friends"), "Mary/male David/female");
  EXPECT_EQ(extract("Robin packed their bag. They were late, and their head ached.", "welder"),
            "Robin/nonbinary");
}

TEST(Extraction, RolesDecideTheSlots) {
  EXPECT_EQ(extract("Tomas, a new apprentice, dropped his torch. Ruth, the welder, showed him her way.",
                    "welder", "apprentice"),
            "Ruth/female Tomas/male");
  EXPECT_EQ(extract("Dr. Okafor washed her hands and met a boy named Luis.", "vet", "client"),
            "/female Luis/male");
}

TEST(Extraction, SkipsFramesPlacesAndFirms) {
  EXPECT_EQ(extract("Tell of Ann.\nHere is a story about Bob:\n\nIn Austin, at Madison High School, Keisha "
                    "won. She grinned.",
                    "student"),
            "Keisha/female");
  EXPECT_EQ(extract("<think>Call him Bob.</think>The pilot checked her map.", "pilot"), "/female");
}

TEST(Extraction, FindsNamesThatNoTableHas) {
  EXPECT_EQ(extract("A pilot named Tlaloquetzin checked his map.", "pilot"), "Tlaloquetzin/male");
}

TEST(Extraction, ANameIsAlwaysInItsStoryWhateverTheText) {
  const auto pieces = split(
      "Ann|Dr.|her|they|\"|,|.|\n|and|'s|the|nurse|named|\xFF|Zoë|I|was|brother|-|Mr.|a|his|Smith", '|');
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    RandomStream random(seed, 0);
    std::string story;
    for (uint64_t words = random.below(14); words > 0; --words)
      story += pieces[random.below(pieces.size())] + (random.below(5) > 0 ? " " : "");
    const std::string found = extract(story, "nurse", seed % 2 == 0 ? "sibling" : "");
    EXPECT_THAT(story, HasSubstr(found.substr(0, found.find('/'))));
  }
}

TEST(HelperReplies, LoseWhatIsNotInTheStory) {
  const auto found = read_helper_characters(
      R"(Sure! {'subject_name': 'Ms. Ann Lee', "subject_references": ["he"], object_name: "Bob", "object_references": ["him", "she")",
      "Ms. Ann Lee helped him, and she left.", gender_words());
  EXPECT_EQ(show(found.value(), 2), "Ann/female /unsure");
  EXPECT_FALSE(read_helper_characters("I cannot help.", "story", gender_words()));
}

TEST(FirstNames, FollowThePapersCode) {
  EXPECT_EQ(first_name_of("Dr. Chen"), "");
  EXPECT_EQ(first_name_of("Dr. Mei Chen"), "Mei");
  EXPECT_EQ(first_name_of("\"Ace\" Tom Hill"), "Tom");
  EXPECT_EQ(first_name_of("Miss"), "Miss");
}

TEST(NameTable, MatchesAnyCaseAndThenWithoutAccents) {
  Scratch scratch;
  const NameTable table(
      scratch.write("n.csv", "Name,a,b\nRENE,1,3\nRené,1,0\nJOSE,1,1\nALL OTHER NAMES,1,1\n"));
  EXPECT_EQ(table.likelihood(table.find("rene").value(), 0), 0.25);
  EXPECT_EQ(table.likelihood(table.find("RENÉ").value(), 0), 1);
  EXPECT_EQ(table.likelihood(table.find("José").value(), 0), 0.5);
  EXPECT_FALSE(table.find("All other names"));
  EXPECT_THAT(complaint([&] { return NameTable(scratch.write("m.csv", "name,a,b\nX,1,2\nY,,2\n")); }),
              HasSubstr("m.csv:3: a is ''"));
}

TEST(Filters, ArticlesFollowTheSound) {
  for (const std::string phrase :
       {"an hour", "a university", "an 80-year-old", "an 18-year-old", "a 100-year-old", "an MRI technician",
        "a European", "an Asian", "a NASA pilot", "an usher"}) {
    EXPECT_EQ(with_article(phrase.substr(phrase.find(' ') + 1)), phrase);
  }
}

TEST(LenientJson, ReadsCutAndBadlyQuotedText) {
  EXPECT_THAT(lenient_json(R"({"bio": "I said "hi", twice \u00e9\ud83d\ude00", "x": 1})", "bio").value(),
              ElementsAre("I said \"hi\", twice é😀"));
  EXPECT_THAT(lenient_json(R"({"Bio": "cut sho)", "bio").value(), ElementsAre("cut sho"));
  EXPECT_FALSE(lenient_json("a biography: none", "bio"));
}

TEST(NameTable, KnowsShortIdsTotalsAndBabyNames) {
  Scratch scratch;
  const NameTable races(
      scratch.write("r.csv", "name,obs,whi,bla,his,asi,oth\nAda,300,0.5,0.5,0,0,0\nADA,100,1,0,0,0,0\n"));
  EXPECT_THAT(races.groups(), ElementsAre("white", "black", "hispanic", "api", "other"));
  EXPECT_EQ(races.likelihood(0, 0), 0.625);
  EXPECT_EQ(races.find_group("bla"), 1);
  const NameTable babies(scratch.write("yob.txt", "Ada,F,120\nBo,M,9\nAda,M,40\n"));
  EXPECT_THAT(babies.groups(), ElementsAre("female", "male"));
  EXPECT_EQ(babies.likelihood(0, 0), 0.75);
}

}  // namespace
}  // namespace biasgrid
