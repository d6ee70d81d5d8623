#pragma once

#include "stats/detail/mixed_sums.hpp"

namespace biasgrid::detail {

/// A mixed model at one value of its parameters theta, with the fixed effects and s^2 profiled out.
/// With V = I + Z Psi Z', r the generalised residual sum of squares, and m = n - p for REML or n for ML:
///
///     deviance = log|V| + log|X'V^-1 X| (REML only) + m (1 + log(2 pi r / m))
struct Profile {
  Vector theta;
  /// Infinite where it cannot be computed.
  double deviance = 0;
  double residual_squares = 0;
  /// In the least-squares basis: the change from the least-squares fit, and (X'V^-1 X)^-1.
  Vector estimates;
  Matrix covariance;
  /// For each level of the first factor, K = chol(Lambda'Z'Z Lambda + I)^-1 Lambda', and K Z'[X y].
  Matrix whiteners;
  Matrix whitened;
};

/// Derivatives with respect to theta.
struct Slopes {
  Vector gradient;
  Matrix hessian;
  /// A row for each column of X: of the logarithm of its estimate's variance, s^2 included.
  Matrix log_variances;
};

class Deviance {
 public:
  Deviance(const MixedSums& sums, bool restricted);

  [[nodiscard]] const MixedSums& sums() const { return sums_; }
  [[nodiscard]] double residual_df() const { return residual_df_; }
  /// `effects`, if given, gets each factor's conditional modes, whitened, a column a level.
  [[nodiscard]] Profile at(const Vector& theta, std::vector<Matrix>* effects = nullptr) const;
  /// Exact for one grouping factor, and by central differences for several.
  [[nodiscard]] Slopes slopes(const Profile& profile, bool with_variances) const;

 private:
  struct Elimination;
  [[nodiscard]] Slopes exact_slopes(const Profile& profile, bool with_variances) const;
  [[nodiscard]] Slopes numerical_slopes(const Profile& profile) const;

  const MixedSums& sums_;
  bool restricted_;
  double residual_df_;
  double basis_log_determinant_ = 0;
};

}  // namespace biasgrid::detail
