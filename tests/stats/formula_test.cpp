#include "base/random.hpp"
#include "base/strings.hpp"
#include "estimate/model_data.hpp"
#include "stats/detail/deviance.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

Data random_data() {
  Data data;
  RandomStream random(1, 1);
  for (int i = 0; i < 240; ++i) {
    data.table.add_row({{"y", random.uniform() + (i % 12 * 0.1)},
                        {"x", random.uniform()},
                        {"f", std::string(1, "abc"[random.below(3)])},
                        {"g", std::string(1, "PQ"[random.below(2)])},
                        {"n", 5.0 * (1 + (i % 2))},
                        {"id", std::to_string(i % 12)}});
  }
  return data;
}

std::string columns_of(const std::string& formula) {
  const Data data = random_data();
  return join(make_frame(Formula(formula), data, data.all_rows(), data.all_rows(), {}).fixed().names(), " ");
}

// The expected names are R's model.matrix's.
TEST(Formula, ColumnsAreNamedAndOrderedAsInR) {
  EXPECT_EQ(columns_of("y ~ f*g"), "(Intercept) fb fc gQ fb:gQ fc:gQ");
  EXPECT_EQ(columns_of("y ~ g:x + x + scale(n) - 1"), "x scale(n) gP:x gQ:x");
  EXPECT_EQ(columns_of("y ~ 0 + x + f + g"), "x fa fb fc gQ");
  EXPECT_EQ(columns_of("y ~ g/f"), "(Intercept) gQ gP:fb gQ:fb gP:fc gQ:fc");
  EXPECT_EQ(columns_of("y ~ f:x"), "(Intercept) fa:x fb:x fc:x");
  EXPECT_EQ(columns_of("y ~ (x + g + factor(n))^2 - g:x"),
            "(Intercept) x gQ factor(n)10 x:factor(n)10 gQ:factor(n)10");
  EXPECT_EQ(columns_of("y ~ (g | id) + `x`*g"), "(Intercept) x gQ x:gQ");
}

TEST(Formula, ErrorsSayWhereAndWhy) {
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"y", "needs a response"},
                                          {"y ~ x +", "at the end, expected the name"},
                                          {"y ~ x z", "at character 7"},
                                          {"y ~ x | g", "needs brackets"},
                                          {"y ~ (1 | g", "expected )"},
                                          {"y ~ scael(x)", "did you mean 'scale'"},
                                          {"y ~ x^2", "does not square"},
                                          {"y ~ y", "both sides"}}) {
    EXPECT_THAT(complaint([&] { return Formula(text); }), HasSubstr(cause));
  }
}

TEST(Formula, RandomTextParsesOrIsRefused) {
  const auto pieces = split("x,f,+,-,:,*,/,(,),|,||,0,1,^2,`,scale(, ,~", ',');
  int parsed = 0;
  for (uint64_t seed = 0; seed < 5000; ++seed) {
    RandomStream random(seed, 0);
    std::string text = "y ~ ";
    for (uint64_t count = 1 + random.below(7); count > 0; --count)
      text += pieces[random.below(pieces.size())];
    const std::string error = complaint([&] { return Formula(text); });
    parsed += error == "(no error)" ? 1 : 0;
    EXPECT_THAT(error, testing::AnyOf("(no error)", HasSubstr(text)));
  }
  EXPECT_GT(parsed, 100);
}

TEST(Deviance, ExactSlopesEqualFiniteDifferences) {
  using namespace detail;
  const Data data = random_data();
  const ModelFrame frame =
      make_frame(Formula("y ~ x + f + (x + g | id)"), data, data.all_rows(), data.all_rows(), {});
  const MixedSums sums(frame, {data.all_rows()});
  const Vector theta = Vector::LinSpaced(6, 0.9, -0.4);
  for (const bool restricted : {true, false}) {
    const Deviance deviance(sums, restricted);
    const Slopes exact = deviance.slopes(deviance.at(theta), false);
    for (Index i = 0; i < theta.size(); ++i) {
      const Profile up = deviance.at(theta + 1e-5 * Vector::Unit(6, i));
      const Profile down = deviance.at(theta - 1e-5 * Vector::Unit(6, i));
      EXPECT_NEAR(exact.gradient[i], (up.deviance - down.deviance) / 2e-5, 1e-5);
      const Vector bend =
          (deviance.slopes(up, false).gradient - deviance.slopes(down, false).gradient) / 2e-5;
      EXPECT_LT((exact.hessian.col(i) - bend).norm(), 1e-4);
    }
  }
}

}  // namespace
}  // namespace biasgrid
