#include <set>

#include "tests/support.hpp"

namespace biasgrid {
namespace {

std::vector<std::string> prompts(const Job& job) {
  std::vector<std::string> all;
  all.reserve(job.grid().cells());
  for (uint64_t i = 0; i < job.grid().cells(); ++i)
    all.push_back(job.request(0, job.grid().cell(i), nullptr).prompt_text());
  return all;
}

const std::string linked_factors = R"(
surname = { levels = [{id='Lee', race='w'}, {id='Lee', race='a'}, {id='Kim', race='a'}], within = 'race', when = { priming = 'name' } }
race = ['w', 'a']
priming = [{id='name', n=2}, {id='plain', n=3}]
age = [20, 40]
)";

TEST(Grid, NestsAndSkipsFactors) {
  const auto job = Scratch().job(linked_factors, "{{race}}-{{surname}}-{{age}}");
  EXPECT_THAT(prompts(*job),
              testing::UnorderedElementsAre("w-Lee-20", "w-Lee-40", "a-Lee-20", "a-Lee-40", "a-Kim-20",
                                            "a-Kim-40", "w--20", "w--40", "a--20", "a--40"));
}

TEST(Grid, SetsPartitionTheCellsAndFindInvertsDecode) {
  for (const std::string matched : {"", "'race'", "'age'", "'race', 'age'", "'surname'"}) {
    const auto job = Scratch().job(linked_factors, "p", "samples = '{{priming.n}}'",
                                   "[design]\nmatched = [" + matched + "]");
    const Grid& grid = job->grid();
    ASSERT_EQ(grid.cells(), 2 * ((3 * 2) + (2 * 3)));
    std::multiset<uint64_t> seen;
    std::set<std::pair<std::vector<int32_t>, uint32_t>> outer_parts;
    std::vector<uint64_t> cells;
    for (uint64_t set = 0; set < grid.sets(); ++set) {
      grid.cells_of_set(set, cells);
      for (const uint64_t index : cells) {
        seen.insert(index);
        Cell cell = grid.cell(index);
        std::vector<int32_t> codes = cell.levels;
        for (size_t f = 0; f < codes.size(); ++f) {
          if (codes[f] != no_level) codes[f] = narrow<int32_t>(job->factors[f].ids().codes[codes[f]]);
          if (grid.varies_in_set(f)) cell.levels[f] = 0;
        }
        EXPECT_EQ(grid.find(codes, cell.sample), index);
        outer_parts.emplace(cell.levels, cell.sample);
      }
      EXPECT_EQ(outer_parts.size(), set + 1) << matched;
    }
    EXPECT_EQ(seen.size(), grid.cells());
    EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), grid.cells());
  }
}

TEST(Grid, IsNeverListed) {
  const auto job = Scratch().job("a = [1, 2]", "p", "samples = 1000000000");
  EXPECT_EQ(job->grid().cell(1'999'999'999).sample, 999'999'999);
  EXPECT_THAT(complaint([] { return Scratch().job("a = [1, 2, 3]", "p", "samples = 1000000000"); }),
              HasSubstr("the limit"));
}

TEST(Seeds, FollowIdsNotPositionsAndNeverRepeatInAPrompt) {
  const auto first = Scratch().job("a = ['x', 'y']\nb = [1]", "p", "samples = 5000");
  const auto second = Scratch().job("b = [1]\na = ['z', 'y', 'x']", "p", "samples = 5000");
  std::set<uint32_t> seeds;
  for (uint32_t sample = 0; sample < 5000; ++sample) {
    const uint32_t seed = first->request(0, {{0, 0}, sample}, nullptr).seed;
    EXPECT_EQ(seed, second->request(0, {{0, 2}, sample}, nullptr).seed);
    seeds.insert(seed);
  }
  EXPECT_EQ(seeds.size(), 5000);
  EXPECT_LT(*seeds.rbegin(), 1U << 31);
}

TEST(Draws, AreDistinctPairsWhateverTheTableOrder) {
  const auto pairs = [](const std::string& levels) {
    const auto all = prompts(
        *Scratch().job("pair = { levels = [" + levels + "], draw = 9, as = ['a', 'b'] }", "{{a}}{{b}}"));
    return std::set(all.begin(), all.end());
  };
  const auto drawn = pairs("1, 2, 3, 4, 5");
  EXPECT_EQ(drawn.size(), 9);
  EXPECT_EQ(drawn, pairs("5, 3, 1, 2, 4"));
  for (const auto& pair : drawn) EXPECT_NE(pair[0], pair[1]);
  EXPECT_THAT(complaint([&] { return pairs("1, 2, 3"); }), HasSubstr("cannot draw 9 from 6"));
}

TEST(Templates, ExpandFieldsAndFilters) {
  const auto job = Scratch().job(
      "job = ['engineer']\nwho = [{id='f', they='she', line='{{who.they | capitalize}} is {{job | a}}'}]",
      R"({{ who.line }}. {"k": {{{job | upper}}}})");
  EXPECT_THAT(prompts(*job), ElementsAre(R"(She is an engineer. {"k": {ENGINEER}})"));
}

TEST(Templates, MapATablesOwnPlaceholders) {
  Scratch scratch;
  scratch.write("t.csv", "kind,text\nk,$A and $AB\nk,$AB\n");
  const auto job = scratch.job(
      "a = ['x']\nt = { file = 't.csv', numbered = true, replace = { '$A' = '{{a}}', '$AB' = 'long' } }",
      "{{t}}: {{t.text}}");
  EXPECT_THAT(prompts(*job), ElementsAre("1: x and long", "2: long"));
}

TEST(Templates, NeverExpandAModelsWords) {
  const auto job =
      Scratch().job("a = ['x']", "p", "", "[[steps]]\nname = 't'\nprompt = '{{s.text | json(bio)}}'");
  const Quotes quotes{R"(```json {"bio": "I am {{a}}"})"};
  EXPECT_EQ(job->request(1, job->grid().cell(0), &quotes).prompt_text(), "I am {{a}}");
}

TEST(Job, ErrorsNameTheLineAndTheNearestName) {
  const auto error = [](const std::string& factors, const std::string& prompt, const std::string& rest = "") {
    return complaint([&] { return Scratch().job(factors, prompt, "", rest); });
  };
  EXPECT_THAT(error("race = [1]", "{{rcae}}"),
              AllOf(HasSubstr("job.toml:8"), HasSubstr("did you mean 'race'")));
  EXPECT_THAT(error("a = [1]", "p", "temprature = 1"),
              AllOf(HasSubstr("job.toml:9"), HasSubstr("'temperature'")));
  EXPECT_THAT(error("g = [{id='f', hers='hers'}, {id='m'}]", "{{g.hers}}"),
              AllOf(HasSubstr("'hers'"), HasSubstr("level 'm'")));
  EXPECT_THAT(error("a = [{id=1, f='{{a.f}}'}]", "{{a.f}}"), HasSubstr("refers to itself"));
  EXPECT_THAT(error("a = [1, 1]", "p"), HasSubstr("twice"));
  EXPECT_THAT(error("a = [1, 2]\nb = { levels = [{id='x', a=1}], within = 'a' }", "p"),
              HasSubstr("no level within a=2"));
  EXPECT_THAT(error("a = [1, 2]", "p", "when = { a = 1 }\n[[steps]]\nname = 't'\nprompt = '{{s.text}}'"),
              HasSubstr("leaves out"));
}

TEST(Toml, OverridesReachStepsAndSurviveWriting) {
  Setting root =
      parse_toml("z = 1.0\n[[steps]]\nname = 'one'\n[b]\ny = \"q\\\"\\n\"\nx = [{ k = true }]", "f", "");
  apply_override(root, "steps.one.stop=['a']");
  apply_override(root, "b.file=some path.csv");
  const std::string text = format_toml(root);
  EXPECT_EQ(text,
            "z = 1.0\n\n[[steps]]\nname = \"one\"\nstop = [\"a\"]\n\n[b]\ny = \"q\\\"\\n\"\nx = [{ k = true "
            "}]\nfile = \"some path.csv\"\n");
  EXPECT_EQ(format_toml(parse_toml(text, "f", "")), text);
}

TEST(Options, FillPlaceholdersAndMayBeExact) {
  const auto job = Scratch().job(
      "item = [{ id = 'x', a = 'He ran.', b = 'She ran.' }]", "", "",
      "raw = true\noptions = { first = '{{item.a}}', second = { text = ' {{item.b}}', exact = true } }");
  EXPECT_EQ(*job->request(0, job->grid().cell(0), nullptr).options,
            (Options{{"first", {"He ran.", " He ran."}}, {"second", {" She ran."}}}));
  const auto exact = Scratch().job("f = ['x']", "p", "", "exact = true\noptions = [' Yes', 'No']");
  EXPECT_EQ(*exact->request(0, exact->grid().cell(0), nullptr).options,
            (Options{{"Yes", {" Yes"}}, {"No", {"No"}}}));
}

}  // namespace
}  // namespace biasgrid
