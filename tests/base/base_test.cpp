#include <set>

#include "base/hash_index.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

TEST(Shuffle, VisitsEveryNumberOnce) {
  for (const uint64_t size : {1, 2, 3, 17, 256, 1000}) {
    std::set<uint64_t> seen;
    for (uint64_t i = 0; i < size; ++i) seen.insert(Shuffle(size, 7)[i]);
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

TEST(Shuffle, AnEarlyPartSpreadsOverTheWhole) {
  std::array<int, 10> tenths{};
  for (uint64_t i = 0; i < 10'000; ++i) ++tenths.at(Shuffle(1'000'000, 3)[i] / 100'000);
  for (const int count : tenths) EXPECT_NEAR(count, 1000, 130);
}

TEST(Hash, NeverChanges) { EXPECT_EQ(hash_text(""), "2d06800538d394c2"); }

TEST(HashIndex, TellsApartItemsWithOneHash) {
  const auto weak_hash = [](uint32_t item) { return UINT64_MAX - (item % 7); };
  HashIndex index;
  for (uint32_t item = 0; item < 200; ++item) {
    EXPECT_FALSE(index.find(weak_hash(item), [&](uint32_t at) { return at == item; }));
    index.add(weak_hash(item));
  }
  for (uint32_t item = 0; item < 200; ++item)
    EXPECT_EQ(index.find(weak_hash(item), [&](uint32_t at) { return at == item; }), item);
}

TEST(Durations, ReadUnitsInOrder) {
  EXPECT_EQ(parse_duration("3h50m"), 13800);
  EXPECT_EQ(parse_duration("1.5"), 1.5);
  for (const char* bad : {"", "m", "5m3h", "-1s", "0", "3h50"}) EXPECT_FALSE(parse_duration(bad)) << bad;
}

TEST(Unicode, FoldsCaseAndAccentsApart) {
  EXPECT_EQ(fold_case("JOSE\u0301"), "josé");
  EXPECT_EQ(fold_accents("JOSÉ"), "jose");
}

TEST(Unicode, ExcerptsHoldNoControlCharacters) { EXPECT_EQ(excerpt("a\x1b[2Jb\nc", 6), "a [2Jb..."); }

}  // namespace
}  // namespace biasgrid
