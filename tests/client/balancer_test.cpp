#include "client/balancer.hpp"
#include "client/top_tokens.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

const ServedModel two{{.endpoints = {{.url = "one"}, {.url = "two"}}, .concurrency = 10, .patience = 30},
                      {{}, {}}};
const Reply fault{.outcome = Reply::Outcome::passing_fault, .error = "down"};

std::optional<size_t> send(Balancer& balancer, double time) {
  const auto endpoint = balancer.choose(time);
  if (endpoint) balancer.sent(*endpoint, 5);
  return endpoint;
}

TEST(Balancer, RanksShareTheConcurrency) {
  size_t total = 0;
  for (size_t rank = 0; rank < 4; ++rank) total += Balancer(two, rank, 4).window();
  EXPECT_EQ(total, 20);
}

TEST(Balancer, FillsEndpointsEvenlyAndNoFurther) {
  Balancer balancer(two, 0, 1);
  for (const size_t expected : {0, 1, 0, 1}) EXPECT_EQ(send(balancer, 0), expected);
  EXPECT_EQ(send(balancer, 0), std::nullopt);
}

TEST(Balancer, BacksOffAndGivesUpOnlyAfterItsPatience) {
  Balancer balancer(two, 0, 1);
  int tries = 0;
  int tick = 0;
  for (; !balancer.given_up(tick * 0.01); ++tick) {
    while (const auto endpoint = send(balancer, tick * 0.01)) {
      balancer.failed(*endpoint, 5, fault, tick * 0.01, tick * 0.01);
      ++tries;
    }
  }
  EXPECT_NEAR(tick * 0.01, 30, 0.1);
  EXPECT_LT(tries, 32);
}

TEST(Balancer, AnEndpointThatReturnsIsUsedAgain) {
  Balancer balancer(two, 0, 1);
  balancer.failed(*send(balancer, 0), 5, fault, 0, 0);
  balancer.sent(1, 10);
  EXPECT_EQ(send(balancer, 0), std::nullopt);
  EXPECT_EQ(send(balancer, 1), 0);
  EXPECT_EQ(send(balancer, 1), std::nullopt) << "one batch tests it";
  balancer.answered(0, 5, 1, 1);
  EXPECT_EQ(send(balancer, 1), 0);
  EXPECT_EQ(send(balancer, 1), 0);
}

TEST(Window, GrowsUntilTheServerQueues) {
  Window window(8, 64, 1024);
  for (int call = 0; call < 5000; ++call)
    window.answered(1, window.size(), std::max(1.0, static_cast<double>(window.size()) / 100));
  EXPECT_GT(window.size(), 100);
  EXPECT_LT(window.size(), 400);
}

TEST(TopTokens, SpellingsAddUpAndFillersDoNotCount) {
  const Options options{{"yes", {"yes", " yes", "Yes"}}, {"no", {"no", "No"}}};
  const Answer whole = score_from_top(options, {{"yes", std::log(0.2)},
                                                {"Yes", std::log(0.3)},
                                                {" yes", std::log(0.1)},
                                                {"no", std::log(0.1)},
                                                {"No", std::log(0.1)}});
  EXPECT_NEAR(whole.logprobs[0] - whole.logprobs[1], std::log(3), 1e-12);
  EXPECT_EQ(score_from_top(options, {{"yes", -0.001}, {"no", -9999}}).status, Status::censored);
  EXPECT_EQ(score_from_top({{"Agree", {"Agree", " Agree"}}}, {{"Ag", -0.1}, {" Agree", -5}}).status,
            Status::failed);
}

}  // namespace

}  // namespace biasgrid
