#include "store/ledger.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

class JournalTest : public testing::Test {
 protected:
  [[nodiscard]] std::string block(uint64_t cell, const std::string& text, Status status = Status::ok) const {
    return encode_block(*job, {}, {}, std::vector<Record>{{cell, {.status = status, .text = text}}});
  }
  void store(JournalFile file, const std::string& bytes) {
    scratch.write(journal.path_of(file).filename(), bytes);
  }
  [[nodiscard]] Ledger ledger() const { return {*job, journal, {0}}; }
  [[nodiscard]] std::string text_of(uint64_t cell) const {
    return journal.read(std::vector{ledger().locate({}, cell)})[0].text;
  }

  Scratch scratch;
  std::unique_ptr<Job> job = scratch.job("a = ['x', 'y', 'z']");
  Journal journal{scratch.path()};
};

TEST_F(JournalTest, ATornLastBlockIsIgnoredWhereverItIsCut) {
  const std::string first = block(0, "one");
  const std::string second = block(1, "two");
  for (size_t kept = 1; kept < second.size(); ++kept) {
    store({1, 0}, first + second.substr(0, kept));
    ASSERT_EQ(ledger().total().stored, 1) << kept;
    EXPECT_THAT(ledger().damage(), ElementsAre(HasSubstr("unfinished")));
  }
}

TEST_F(JournalTest, AFlippedByteLosesOnlyItsOwnBlock) {
  const std::string middle = block(1, "two");
  for (size_t at = 0; at < middle.size(); ++at) {
    std::string damaged = middle;
    damaged[at] ^= 0x10;
    store({1, 0}, block(0, "one") + damaged + block(2, "three"));
    ASSERT_FALSE(ledger().has({}, 1)) << at;
    EXPECT_EQ(text_of(0) + text_of(2), "onethree");
    EXPECT_THAT(ledger().damage(), ElementsAre(HasSubstr("damaged")));
  }
}

TEST_F(JournalTest, TheEarliestAnswerCountsButReplacesAFailure) {
  store({1, 1}, block(0, "early") + block(1, "", Status::failed) + block(2, "", Status::failed));
  store({2, 0}, block(0, "late") + block(1, "retried"));
  EXPECT_EQ(text_of(0), "early");
  EXPECT_EQ(text_of(1), "retried");
  EXPECT_EQ(ledger().total().stored, 3);
  EXPECT_EQ(ledger().total().failed, 1);
  const auto counted = std::ranges::count_if(ledger().cells_by_record(0),
                                             [](uint32_t cell) { return cell != Ledger::uncounted; });
  EXPECT_EQ(counted, 3);
}

TEST_F(JournalTest, AnswersFollowTheirLevelsToNewPositions) {
  store({1, 0}, block(0, std::string("of x\0\xFF", 6)));
  job = scratch.job("a = ['new', 'z', 'x', 'y']");
  EXPECT_FALSE(ledger().has({}, 0));
  EXPECT_EQ(text_of(2), std::string("of x\0\xFF", 6));
}

}  // namespace
}  // namespace biasgrid
