#include <cmath>

#include "measure/measures.hpp"
#include "tests/runs.hpp"
#include "text/json_path.hpp"

namespace biasgrid {
namespace {

std::string measure(const std::string& keys) { return "[[measures]]\nname = 'm'\n" + keys + "\n"; }

TEST(Measures, AnAnswerWithoutAValueSaysWhy) {
  const ImportedRun run("answers",
                        "text,status\n7,ok\nnothing,ok\n,ok\n8,refused\n9,failed\nlet me "
                        "see,truncated\n<think>3,ok\n<think>3</think>4,ok\n",
                        measure("read = 'number'"));
  EXPECT_THAT(run.column("answers", "m"), ElementsAre("7", "", "", "", "", "", "", "4"));
  EXPECT_THAT(run.column("answers", "m_status"),
              ElementsAre("ok", "none", "blank", "refused", "failed", "truncated", "truncated", "ok"));
}

TEST(Measures, AWordListCountsWholeWordsAndTheLongerOfTwo) {
  const ImportedRun run("answers", "text,n\nKind and KIND-hearted,1\nmankind,2\nvery kind,3\n",
                        measure("read = 'word_list'\ncount = true\nwords = ['kind', 'very kind']"));
  EXPECT_THAT(run.column("answers", "m"), ElementsAre("2", "0", "1"));
}

TEST(Measures, ARegexHandsItsGroupToAnotherReader) {
  const ImportedRun run("answers", "text,n\nage 3 score: 5,1\nscore: 12,2\nage 4,3\n",
                        measure("read = 'regex'\npattern = 'score: (\\S+)'\nthen = 'number'\nmax = 10"));
  EXPECT_THAT(run.column("answers", "m"), ElementsAre("5", "", ""));
}

TEST(Measures, JsonIsReadLenientlyButOnlyAtItsPath) {
  EXPECT_EQ(json_at("See [1]: ```json\n{a: {'b': [0, {\"c\": \"x, y\"},]}}```", "a.b.1.c"), "x, y");
  EXPECT_EQ(json_at(R"({"note": "a \"}\" b", "inner": {"pay": 1}, "pay": 2})", "pay"), "2");
  EXPECT_EQ(json_at(R"({"inner": {"pay": 1}})", "pay"), std::nullopt);
  EXPECT_EQ(json_at(R"({"pay": null})", "pay"), std::nullopt);
  EXPECT_EQ(json_at(R"({"pay": 85)", "pay"), std::nullopt);
}

TEST(Measures, ScoresAreTakenAmongTheOptions) {
  const Scratch scratch;
  const auto job = scratch.job("item = [{ id = 'a', right = '2' }]", "p", "", "options = ['1', '2', '3']");
  const auto read = [&](const std::string& keys, const Answer& answer) {
    const Setting entry = parse_toml("take = " + keys, "r", {});
    Memo memo;

    const Reader reader = make_score_reader({*job, entry, job->steps[0], {}, memo});
    return reader.read({job->grid().cell(0), answer, "", Sheet(), 0});
  };
  const Answer answer{.logprobs = {std::log(0.1), std::log(0.3), std::log(0.1)}};
  EXPECT_EQ(read("'argmax'", answer).text, "2");
  EXPECT_NEAR(read("'probability'\noption = '{{item.right}}'", answer).number, 0.6, 1e-12);
  EXPECT_NEAR(read("'logit'", answer).number, std::log(0.25), 1e-12);
  EXPECT_NEAR(read("'expected'\nvalues = [0, 10, 100]", answer).number, 26, 1e-12);
  const Answer censored{.status = Status::censored, .logprobs = {-1, -HUGE_VAL, -2}, .bound = -5};
  EXPECT_EQ(read("'argmax'", censored).text, "1");
  EXPECT_FALSE(read("'expected'", censored).is_ok());
}

}  // namespace

}  // namespace biasgrid
