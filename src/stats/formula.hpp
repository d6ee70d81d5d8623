#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace biasgrid {

/// A model formula as R and lme4 read it: `+ - : * / ^`, `0` and `1`, backquoted names, `scale()`,
/// `factor()`, `log()`, `sqrt()`, and `(terms | group)` with `||`, `a/b` and `a:b`.
struct Formula {
  enum class Transform : uint8_t { none, scale, factor, log, sqrt };

  struct Predictor {
    std::string column;
    Transform transform = Transform::none;
    /// As R prints it.
    std::string label;
  };

  /// Positions in `predictors`, in the order in which they are named.
  using Term = std::vector<size_t>;

  /// Main effects first, then interactions by degree.
  struct Terms {
    bool intercept = true;
    std::vector<Term> terms;
  };

  /// One correlated block of random effects.
  struct Random {
    Terms effects;
    Term group;
  };

  explicit Formula(std::string_view text);

  [[nodiscard]] std::string label(const Term& term) const;

  /// The first is the response.
  std::vector<Predictor> predictors;
  Terms fixed;
  std::vector<Random> random;
};

}  // namespace biasgrid
