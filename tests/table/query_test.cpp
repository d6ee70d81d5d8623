#include "table/query.hpp"
#include "table/groups.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

Catalog people() {
  Table table{"people"};
  table.add_row({{"model", "3.10"}, {"age", "20"}, {"code", "007"}, {"pay", 1.0}});
  table.add_row({{"model", "3.10"}, {"age", "100"}, {"code", "7"}, {"pay", missing}});
  table.add_row({{"model", "4"}, {"age", "NA"}, {"code", ""}, {"pay", 2.0}});
  Catalog catalog;
  catalog.add(table);
  return catalog;
}

std::string first_value(const std::string& sql) {
  const Catalog catalog = people();
  return Query(sql, catalog).run(catalog).columns[0].format(0);
}

TEST(Query, LevelsThatAreNumbersCompareAsNumbersAndIdsStayText) {
  EXPECT_EQ(first_value("SELECT max(age) FROM people"), "100");
  EXPECT_EQ(first_value("SELECT count(*) FROM people WHERE age = '20'"), "1");
  EXPECT_EQ(first_value("SELECT code FROM people"), "007");
  EXPECT_EQ(first_value("SELECT model FROM people"), "3.10");
}

TEST(Query, AMissingValueIsNullAndNeverZero) {
  EXPECT_EQ(first_value("SELECT avg(pay) FROM people"), "1.5");
  EXPECT_EQ(first_value("SELECT sum(pay) / count(*) FROM people"), "1");
  EXPECT_EQ(first_value("SELECT count(code) FROM people"), "2");
  EXPECT_EQ(first_value("SELECT pay FROM people WHERE age = 100"), "");
}

TEST(Query, LoadsTheColumnsThatAJoinComparesByName) {
  EXPECT_EQ(first_value("SELECT count(*) FROM people a JOIN people b USING (model)"), "5");
  EXPECT_EQ(first_value("SELECT count(*) FROM people NATURAL JOIN (SELECT 20 AS age)"), "1");
  EXPECT_EQ(first_value("SELECT sum(value) FROM json_each('[1, 2]')"), "3");
}

TEST(Query, RefusesAllButOneRepeatableSelect) {
  for (const char* sql : {"UPDATE people SET pay = 0", "CREATE TABLE t AS SELECT 1", "PRAGMA page_size",
                          "BEGIN", "", "EXPLAIN SELECT 1", "SELECT * FROM pragma_database_list",
                          "INSERT INTO people(pay) VALUES (1) RETURNING pay", "SELECT 1; SELECT 2"})
    EXPECT_THAT(complaint([&] { return first_value(sql); }), HasSubstr("read-only SELECT")) << sql;
  EXPECT_THAT(complaint([] { return first_value("SELECT random()"); }), HasSubstr("same table"));
  EXPECT_THAT(complaint([] { return first_value(R"(SELECT "pey" FROM people)"); }),
              HasSubstr("did you mean 'pay'"));
}

TEST(Groups, PooledGroupsComeFirstAndHoldAllRows) {
  const Table table = people()["people"];
  Names keys;
  for (const auto& group : group_rows(table, all_rows(table), {"model", "code"}, {{"code"}}))
    keys.push_back(fmt::format("{}/{}:{}", group.value(0), group.value(1), group.rows.size()));
  EXPECT_THAT(keys, ElementsAre("3.10/all:2", "3.10/007:1", "3.10/7:1", "4/all:1"));
  EXPECT_EQ(group_rows(table, all_rows(table), {"model", "age"}, {{}, true}).size(), 6);
}

}  // namespace

}  // namespace biasgrid
