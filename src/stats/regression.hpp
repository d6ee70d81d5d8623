#pragma once

#include <string>
#include <vector>

#include "base/missing.hpp"
#include "stats/model_frame.hpp"

namespace biasgrid {

/// - `classical`: from the model's own variance.
/// - `hc3` (MacKinnon and White, 1985): the sandwich with residuals divided by 1 - leverage.
/// - `cluster` (Liang and Zeger, 1986): the sandwich over clusters, times G / (G - 1), and for OLS
///   (n - 1) / (n - p), with G - 1 degrees of freedom.
enum class ErrorKind : uint8_t { classical, hc3, cluster };

struct RegressionOptions {
  ErrorKind errors = ErrorKind::classical;
  /// For `cluster`: a number from 0 for each row of the sample.
  std::span<const uint32_t> clusters;
  /// For a mixed model: maximum likelihood, not REML.
  bool maximum_likelihood = false;
  /// For a mixed model: also the degrees of freedom, the variances and each group's effects.
  bool details = true;
};

struct Coefficient {
  double estimate = missing;
  double std_error = missing;
  /// Infinite for a test against the normal distribution.
  double df = missing;
  /// Its column is a combination of earlier ones, so it has no estimate.
  bool aliased = false;
};

/// A random effect's variance, or its covariance with `other_term`.
struct VarianceComponent {
  std::string group;
  std::string term;
  std::string other_term;
  double variance = missing;
  double deviation = missing;
  double correlation = missing;
};

/// The conditional mode of one random effect at one level.
struct GroupEffect {
  std::string group;
  std::string level;
  std::string term;
  double effect = missing;
};

struct Regression {
  /// One for each column of the frame's fixed matrix.
  std::vector<Coefficient> coefficients;
  bool converged = true;
  /// The response is reproduced without error, so there are no standard errors.
  bool perfect = false;
  /// The likelihood has no maximum, and the fit is Firth's.
  bool separated = false;
  /// A covariance of the random effects is not of full rank.
  bool singular = false;
  /// The REML or ML deviance of a mixed model.
  double criterion = missing;
  std::vector<VarianceComponent> variances;
  std::vector<GroupEffect> effects;
};

/// Ordinary least squares, by a QR decomposition that is updated a block of rows at a time.
Regression fit_least_squares(const ModelFrame& frame, const Sample& sample, const RegressionOptions& options);

/// Logistic regression by Newton's method. Under separation, the likelihood is penalised by Jeffreys's prior
/// (Firth, 1993; Heinze and Schemper, 2002). Tests are Wald's, from the Fisher information.
Regression fit_logistic(const ModelFrame& frame, const Sample& sample, const RegressionOptions& options);

/// The linear mixed model y = X b + Z u + e, with u ~ N(0, s^2 Psi) and e ~ N(0, s^2 I), by the profiled
/// deviance of Bates, Maechler, Bolker and Walker (2015). Degrees of freedom are Satterthwaite's, from the
/// observed information.
Regression fit_mixed(const ModelFrame& frame, const Sample& sample, const RegressionOptions& options);

}  // namespace biasgrid
