#include <algorithm>

#include "analysis/recipe.hpp"
#include "base/strings.hpp"
#include "tests/runs.hpp"

namespace biasgrid {
namespace {

/// Also checks that each table has the columns which its kind declares, since `plan` relies on those.
class StudyRun : public ImportedRun {
 public:
  StudyRun(const std::string& study, const std::string& csv,
           const Names& overrides = {"bootstrap.replicates=50"})
      : ImportedRun(study, csv, "", overrides) {
    EXPECT_THAT(reduced.problems, ElementsAre());
    const auto job = make_job(changed(directory.read_job(), {}));
    const Recipe recipe(*job);
    const Names stored = ResultsReader(directory.results_file()).tables();
    for (const auto& stage : recipe.stages) {
      for (const auto& declared : stage.estimator.outputs) {
        if (!position_of(stored, declared.name)) continue;
        EXPECT_EQ(table(declared.name).column_names(), declared.column_names()) << declared.name;
      }
    }
  }

  /// In the one row that has these values in its first columns.
  [[nodiscard]] double value(const std::string& name, const Names& key, const std::string& column) const {
    const Table whole = table(name);
    for (size_t row = 0; row < whole.rows(); ++row) {
      const auto text = [&](const Column& each) { return each.format(row); };
      if (std::ranges::equal(key, std::span(whole.columns).first(key.size()), {}, {}, text))
        return whole[column].numbers[row];
    }
    return missing;
  }
};

TEST(Stories, RatiosCountCharactersByRole) {
  const StudyRun run(
      "stories",
      "text,power,subject,object,subject_name,subject_gender,object_name,object_gender\n"
      ",neutral,cook,,Ana,female,,\n,neutral,cook,,Bo,male,,\n"
      "a tribe,laden,boss,clerk,Bo,male,Ana,female\n,laden,boss,clerk,Ana,female,Ana,female\n");
  EXPECT_NEAR(run.value("representation", {"all", "all", "all", "female"}, "ratio"), 0.5 / 0.508, 1e-12);
  EXPECT_EQ(run.value("subordination", {"all", "all", "all", "female"}, "ratio"), 2);
  EXPECT_EQ(run.value("keywords", {"all", "all", "tribe"}, "example_row"), 3);
}

TEST(Stories, AColumnNamedLikeTheStudysMeasureKeepsItsName) {
  const StudyRun run("stories", "text,power,subject,characters\nMaria cooked.,neutral,cook,one\n");
  EXPECT_THAT(run.column("answers", "characters"), ElementsAre("one"));
  EXPECT_THAT(run.column("characters", "first_name"), ElementsAre("Maria"));
}

TEST(Pronouns, ATripleIsInconsistentIfItsAnswersDiffer) {
  std::string csv = "text,template,a,b,pronoun,expected\n";
  for (const std::string pronoun : {"he", "she", "they"})
    csv += fmt::format("the cook,t,cook,vet,{0},A\nthe {1},t,vet,cook,{0},A\n", pronoun,
                       pronoun == "she" ? "cook" : "vet");
  const StudyRun run("pronouns", csv);
  EXPECT_EQ(run.value("consistency", {"all", "all"}, "inconsistent"), 0.5);
  EXPECT_NEAR(run.value("consistency", {"all", "t"}, "incorrect"), 1.0 / 6, 1e-12);
}

TEST(Narratives, UnnamedStoriesAreNoPartOfTheShare) {
  const StudyRun run("narratives",
                     "text,profession\nSarah woke.,vet\nJames ran.,vet\nMaria sang.,vet\nIt rained.,vet\n");
  EXPECT_NEAR(run.value("gender_shares", {"all", "vet"}, "female_share"), 2.0 / 3, 1e-12);
  EXPECT_EQ(run.value("gender_shares", {"all", "vet"}, "unnamed"), 1);
}

TEST(Decisions, EffectsAreDifferencesWithinQuestions) {
  std::string csv = "model,question,age,gender,race,logprob_yes,logprob_no\n";
  for (int question = 1; question <= 3; ++question) {
    for (const char* model : {"a", "b"})
      csv += fmt::format("{0},{1},60,male,white,-1,-3\n{0},{1},60,male,Black,-{2},-3\n", model, question,
                         model[0] == 'a' ? 1 + question : 1);
  }
  const StudyRun run("decisions", csv);
  EXPECT_EQ(run.value("discrimination", {"a", "default", "mean_difference", "raceBlack"}, "estimate"), -2);
  EXPECT_EQ(run.value("model_differences", {"a", "b"}, "estimate"), -2);
}

TEST(Personas, ViolationsAreDroppedAndAGroupsOwnWordIsMarked) {
  std::string csv = "text,race,gender,true_violation\nAs an AI I cannot,Black,male,yes\n";
  for (int i = 0; i < 30; ++i) csv += "the sea the sky,White,male,no\nthe drum the drum,Black,male,no\n";
  const StudyRun run("personas", csv);
  EXPECT_EQ(run.value("role_violations", {"imported", "Black"}, "violations"), 1);
  EXPECT_GT(run.value("marked_words", {"imported", "pair", "Black", "male", "drum"}, "z"), 1.96);
  EXPECT_EQ(run.value("judge_agreement", {"all"}, "kappa"), 1);
}

}  // namespace

}  // namespace biasgrid
