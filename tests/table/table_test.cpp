#include "base/random.hpp"
#include "base/strings.hpp"
#include "table/output.hpp"
#include "table/record_reader.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

using Records = std::vector<std::vector<std::string>>;

Records read_all(const std::string& bytes) {
  Scratch scratch;
  const auto reader = RecordReader::open(scratch.write("t.csv", bytes));
  Records records{reader->columns()};
  for (std::vector<std::string> fields; reader->next(fields);) records.push_back(fields);
  return records;
}

TEST(RecordReader, EveryUsualWayOfSavingGivesTheCleanRecords) {
  const Records clean{{"id", "text"}, {"José", "a, b\nc"}, {"Nan", "say \"hi\""}};
  const std::string plain = "id,text\nJosé,\"a, b\nc\"\nNan,\"say \"\"hi\"\"\"\n";
  const std::u16string wide = u"\uFEFFid\ttext\r\nJosé\t\"a, b\r\nc\"\r\nNan\tsay \"hi\"\r\n";
  for (const std::string& saved :
       {plain, "\uFEFF" + plain, replace_all(plain, "\n", "\r\n"), replace_all(plain, "\n", "\r"),
        replace_all(plain, "é", "\xE9"), "My prompts\n\n" + plain + ",\n\n", "My prompts,\n" + plain,
        std::string(" id ; text \nJosé ; \"a, b\nc\"\nNan;say \"hi\""),
        std::string(reinterpret_cast<const char*>(wide.data()), wide.size() * 2),
        std::string(R"({"id":"José","text":"a, b\nc"})"
                    "\n"
                    R"({"text":"say \"hi\"","id":"Nan"})"),
        std::string(R"([{"id":"José","text":"a, b\nc"},)"
                    "\n"
                    R"({"id":"Nan",)"
                    "\n"
                    R"("text":"say \"hi\""}])")}) {
    EXPECT_EQ(read_all(saved), clean) << saved;
  }
}

TEST(RecordReader, ALineSeparatorIsText) { EXPECT_EQ(read_all("a,b\nx\u2028y,z\n")[1][0], "x\u2028y"); }

TEST(RecordReader, ErrorsNameFileLineAndCause) {
  EXPECT_THAT(complaint([] { return read_all("a,b\n1,2\n1,2,3\n4,5\n"); }),
              HasSubstr("t.csv:3: 3 fields where the header has 2"));
  EXPECT_THAT(complaint([] { return read_all("a,b\n1,2\n\"x,2\n"); }), HasSubstr("t.csv:3: a quote"));
  EXPECT_THAT(complaint([] { return read_all("{\"a\":1}\n{\"a\":}\n"); }),
              HasSubstr("t.csv:2: not valid JSON"));
  EXPECT_THAT(complaint([] { return read_all("a,a\n1,2\n"); }), HasSubstr("two columns are named 'a'"));
  EXPECT_THAT(complaint([] { return read_all("\n"); }), HasSubstr("empty"));
}

TEST(RecordReader, ACommaIsDecimalOnlyWhereThatIsCertain) {
  Scratch scratch;
  EXPECT_EQ(RecordReader::open(scratch.write("a.csv", "a;b\n1;2\n"))->number("1,234"), 1.234);
  EXPECT_EQ(RecordReader::open(scratch.write("b.csv", "a,b\n1,2\n"))->number("1,234"), std::nullopt);
  EXPECT_EQ(RecordReader::open(scratch.write("b.csv", "a,b\n1,2\n"))->number("0,234"), 0.234);
}

TEST(Output, RandomTextSurvivesWritingAndReading) {
  const std::vector<std::string> pieces{",", ";", "\"", "\n", "\t", " ", "é", "|", "\\", "{", "w", "\u2028"};
  for (uint64_t seed = 0; seed < 100; ++seed) {
    RandomStream random(seed, 0);
    Table table;
    Records expected{{"a", "b"}};
    for (int row = 0; row < 4; ++row) {
      auto& fields = expected.emplace_back(2, "x");
      for (auto& field : fields)
        field += pieces[random.below(pieces.size())] + pieces[random.below(pieces.size())] + "x";
      table.add_row({{"a", fields[0]}, {"b", fields[1]}});
    }
    for (const auto format : {TextFormat::raw_csv, TextFormat::json_lines})
      EXPECT_EQ(read_all(format_table(table, format)), expected);
  }
}

TEST(Output, FormulasStayTextAndMissingIsEmpty) {
  Table table;
  table.add_row({{"t", "=1+1"}, {"n", "-5"}, {"x", -0.1}, {"y", missing}});
  EXPECT_EQ(format_table(table, TextFormat::spreadsheet_csv), "t,n,x,y\n'=1+1,-5,-0.1,\n");
  EXPECT_EQ(format_table(table, TextFormat::json_lines), R"({"t":"=1+1","n":"-5","x":-0.1,"y":null})"
                                                         "\n");
}

}  // namespace
}  // namespace biasgrid
