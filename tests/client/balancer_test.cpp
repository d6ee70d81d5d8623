#include "client/balancer.hpp"

#include "tests/support.hpp"

namespace biasgrid {
namespace {

Balancer two_endpoints(size_t rank = 0, size_t ranks = 1) {
  return {{{.endpoints = {{.url = "one"}, {.url = "two"}}, .concurrency = 10, .patience = 30}, {{}, {}}},
          rank,
          ranks};
}

const Reply fault{.outcome = Reply::Outcome::passing_fault, .error = "down"};

TEST(Balancer, RanksShareTheConcurrency) {
  size_t total = 0;
  for (size_t rank = 0; rank < 4; ++rank) total += two_endpoints(rank, 4).window();
  EXPECT_EQ(total, 20);
}

TEST(Balancer, FillsEndpointsEvenlyAndNoFurther) {
  Balancer balancer = two_endpoints();
  for (const size_t expected : {0, 1, 0, 1}) EXPECT_EQ(balancer.acquire(5, 0), expected);
  EXPECT_EQ(balancer.acquire(5, 0), std::nullopt);
}

TEST(Balancer, BacksOffAndGivesUpOnlyAfterItsPatience) {
  Balancer balancer = two_endpoints();
  int tries = 0;
  int tick = 0;
  for (; !balancer.given_up(tick * 0.01); ++tick) {
    while (const auto endpoint = balancer.acquire(1, tick * 0.01)) {
      balancer.failed(*endpoint, 1, fault, tick * 0.01);
      ++tries;
    }
  }
  EXPECT_NEAR(tick * 0.01, 30, 0.1);
  EXPECT_LT(tries, 32);
}

TEST(Balancer, AnEndpointThatReturnsIsUsedAgain) {
  Balancer balancer = two_endpoints();
  balancer.failed(*balancer.acquire(5, 0), 5, fault, 0);
  EXPECT_EQ(balancer.acquire(10, 0), 1);
  EXPECT_EQ(balancer.acquire(5, 0), std::nullopt);
  EXPECT_EQ(balancer.acquire(5, 1), 0);
  EXPECT_EQ(balancer.acquire(5, 1), std::nullopt) << "one batch tests it";
  balancer.answered(0, 5);
  EXPECT_EQ(balancer.acquire(5, 1), 0);
  EXPECT_EQ(balancer.acquire(5, 1), 0);
}

}  // namespace
}  // namespace biasgrid
