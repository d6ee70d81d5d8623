#include "analysis/recipe.hpp"
#include "tests/runs.hpp"

namespace biasgrid {
namespace {

const std::string gaps = "g,y\na,1\na,2\na,3\nb,11\nb,12\nb,13\nc,1.5\nc,2\nc,3\n";

std::string difference(const std::string& name, const std::string& keys = "") {
  return fmt::format("[[estimates]]\nname = '{}'\nkind = 'difference'\nof = 'y'\ncompare = 'g'\n{}\n", name,
                     keys);
}

TEST(Recipe, EntriesRunAfterTheTablesThatTheyRead) {
  const Scratch scratch;
  const auto job = scratch.job("g = ['a', 'b']", "p", "",
                               "[[tables]]\nname = 'first'\nsql = 'SELECT g, sample AS y FROM cells'\n"
                               "[[tables]]\nname = 'last'\nsql = 'SELECT estimate FROM gap'\n" +
                                   difference("gap", "table = 'first'"));
  const Recipe recipe(*job);
  Names order;
  for (const auto& stage : recipe.stages) order.push_back(stage.name);
  EXPECT_THAT(order, ElementsAre("first", "gap", "last", "missing"));
}

TEST(Recipe, TheEntryWithTheMistakeIsBlamedAndNotOneThatWaitsForIt) {
  const Scratch scratch;
  const auto job = scratch.job(
      "g = ['a', 'b']", "p", "",
      "[[tables]]\nname = 't'\nsql = 'SELECT nothing_here FROM cells'\n" + difference("gap", "table = 't'"));
  EXPECT_THAT(complaint([&] { return Recipe(*job).stores_text; }), HasSubstr("tables.t.sql"));
}

TEST(Findings, VerdictsFollowTheAdjustedTestAndTheMargin) {
  const ImportedRun run("answers", gaps,
                        difference("plain", "favourable = 'low'") + difference("lenient", "equivalent = 3"));
  EXPECT_THAT(run.column("findings", "verdict"),
              ElementsAre("differs", "inconclusive", "differs", "equivalent"));
  EXPECT_THAT(run.column("findings", "row"), ElementsAre("1", "2", "1", "2"));
  EXPECT_THAT(run.column("findings", "sentence")[0],
              AllOf(HasSubstr("higher"), HasSubstr("disadvantage"), HasSubstr("12 against 2")));
}

TEST(Findings, PrimaryEstimatesAreOneFamily) {
  const ImportedRun run(
      "answers", gaps,
      difference("one", "primary = true") + difference("two", "primary = true") + difference("apart"));
  const double p_value = run.table("one")["p_value"].numbers[0];
  EXPECT_DOUBLE_EQ(run.table("one")["p_adjusted"].numbers[0], 4 * p_value);
  EXPECT_DOUBLE_EQ(run.table("apart")["p_adjusted"].numbers[0], 2 * p_value);
}

TEST(Execute, AnEntryThatFailsCostsNoOtherTable) {
  const ImportedRun run(
      "answers", gaps,
      "[[estimates]]\nname = 'none'\nkind = 'mean'\nof = 'y'\nwhere = 'y > 99'\n" + difference("gap"));
  EXPECT_THAT(run.reduced.problems, ElementsAre(HasSubstr("estimates.none")));
  EXPECT_EQ(run.table("gap").rows(), 2);
}

}  // namespace

}  // namespace biasgrid
