#include "tests/runs.hpp"

namespace biasgrid {
namespace {

TEST(Import, AnyTableKeepsItsColumnsAndItsDecimalCommas) {
  const ImportedRun run("answers", "id;model;pay\nx;a;1,5\ny;b;NA\n");
  EXPECT_EQ(run.exported("cells"), "model,row,id,pay,sample,status\na,1,x,1.5,1,ok\nb,2,y,NA,1,ok\n");
}

TEST(Import, AnExportComesBackAndIsReadAgain) {
  const std::string recipe = "[[measures]]\nname = 'length'\nread = 'words'\n";
  const ImportedRun first("answers", "text,g\none two,a\nthree,b\n", recipe);
  EXPECT_THAT(ImportedRun("answers", first.exported("answers"), recipe).column("answers", "length"),
              ElementsAre("2", "1"));
}

TEST(Import, ABadRecipeLeavesNoRunBehind) {
  Scratch scratch;
  RunDirectory directory(scratch.path() / "run");
  Serial alone;
  const ImportRequest request{"answers",
                              scratch.write("a.csv", "g,y\na,1\n"),
                              {},
                              {.analysis = scratch.write("r.toml", "[[measure]]\n")}};
  EXPECT_THAT(complaint([&] { import_answers(request, directory, alone); }),
              HasSubstr("did you mean 'measures'"));
  EXPECT_FALSE(exists(directory.path()));
}

TEST(Reduction, AChangedRecipeHoldsForTheseResultsOnly) {
  ImportedRun run("answers", "text,g\none two,a\nthree,b\n");
  reduce_run(run.directory,
             {.analysis = run.scratch.write("r.toml", "[[measures]]\nname = 'length'\nread = 'words'\n")},
             run.alone);
  EXPECT_THAT(run.exported("cells"), HasSubstr("length_status"));
  EXPECT_THAT(read_file(*report_current_results(run.directory)), HasSubstr("length_mean"));
  reduce_run(run.directory, {}, run.alone);
  EXPECT_THAT(run.exported("cells"), testing::Not(HasSubstr("length")));
}

}  // namespace

}  // namespace biasgrid
