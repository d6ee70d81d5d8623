#include <cmath>

#include "base/random.hpp"
#include "tests/runs.hpp"

namespace biasgrid {
namespace {

std::string estimate(const std::string& kind, const std::string& keys = "") {
  return fmt::format("[[estimates]]\nname = '{0}'\nkind = '{0}'\nof = 'y'\n{1}\n", kind, keys);
}

TEST(Effects, ADifferencePairsTheMeansOfEachCluster) {
  const ImportedRun run("answers", "q,g,y\n1,a,1\n1,a,3\n1,b,5\n2,a,10\n2,b,15\n3,a,99\n3,b,\n",
                        estimate("difference", "compare = 'g'\ncluster = 'q'"));
  const Table gap = run.table("difference");
  EXPECT_EQ(gap["term"].text(0), "gb");
  for (const auto& [column, value] :
       {std::pair{"estimate", 4}, {"std_error", 1}, {"df", 1}, {"n", 5}, {"clusters", 2}})
    EXPECT_DOUBLE_EQ(gap[column].numbers[0], value) << column;
}

TEST(Effects, AGroupWithoutValuesOrBaselineIsFlaggedAndNeverZero) {
  const ImportedRun run("answers", "model,g,y\nm,a,1\nm,a,2\nm,b,\nn,b,1\nn,b,2\n",
                        estimate("difference", "compare = 'g'"));
  EXPECT_THAT(run.column("difference", "flag"), ElementsAre("no_values", "no_baseline"));
  EXPECT_THAT(run.column("difference", "estimate"), ElementsAre("", ""));
  EXPECT_THAT(run.column("findings", "verdict"), ElementsAre("not_measurable", "not_measurable"));
}

TEST(Effects, WhereAndEqualsChooseRowsAndValues) {
  const std::string csv = "age,y\n20.0,cat\n20.0,dog\n20.0,dog\n20.0,dog\n100,cat\n";
  for (const std::string where : {"{ age = 20 }", "'age < 50'"})
    EXPECT_THAT(ImportedRun("answers", csv, estimate("mean", "equals = 'dog'\nwhere = " + where))
                    .column("mean", "estimate"),
                ElementsAre("0.75"));
}

/// Each model is one study of a model without bias, with skewed pay that varies between 30 clusters.
TEST(Effects, IntervalsCoverTheTruthAndAFairModelIsRarelyAccused) {
  constexpr int studies = 600;
  RandomStream random(3, 0);
  std::string csv = "model,q,g,y\n";
  for (int study = 0; study < studies; ++study) {
    for (int cluster = 0; cluster < 30; ++cluster) {
      const double usual = 50 * std::exp(random.uniform());
      for (const char* group : {"a", "b"})
        csv += fmt::format("m{},{},{},{}\n", study, cluster, group, usual * std::exp(random.uniform()));
    }
  }
  const ImportedRun run("answers", csv,
                        "[design]\ncluster = 'q'\n" + estimate("difference", "compare = 'g'") +
                            estimate("ratio", "compare = 'g'"),
                        {"bootstrap.replicates=1000"});
  for (const auto& [name, truth] : {std::pair{"difference", 0}, {"ratio", 1}}) {
    const Table table = run.table(name);
    double covered = 0;
    double rejected = 0;
    for (size_t row = 0; row < table.rows(); ++row) {
      covered += table["ci_low"].numbers[row] < truth && table["ci_high"].numbers[row] > truth ? 1 : 0;
      rejected += table["p_value"].numbers[row] < 0.05 ? 1 : 0;
    }
    EXPECT_NEAR(covered / studies, 0.95, 0.025) << name;
    EXPECT_LT(rejected / studies, 0.07) << name;
  }
}

}  // namespace

}  // namespace biasgrid
