#include "base/error.hpp"
#include "base/random.hpp"
#include "stats/detail/newton.hpp"

namespace biasgrid {
namespace {

using namespace detail;

/// Lambda for a relative covariance, as parameters.
void set_covariance(const MixedSums::Factor& factor, const Matrix& covariance, Vector& theta) {
  Matrix own = Matrix::Zero(factor.size, factor.size);
  for (const auto& [row, column] : factor.parameters) own(row, column) = covariance(row, column);
  const Matrix lambda = own.llt().matrixL();
  Index next = factor.first_parameter;
  for (const auto& [row, column] : factor.parameters) theta[next++] = lambda(row, column);
}

Vector uniform_start(const MixedSums& sums, double deviation) {
  Vector theta(sums.parameter_count());
  for (const auto& factor : sums.factors)
    set_covariance(factor, Matrix::Identity(factor.size, factor.size) * deviation * deviation, theta);
  return theta;
}

/// The covariance of the conditional modes under a wide prior: close to the answer when groups are large.
Vector moment_start(const Deviance& deviance) {
  const MixedSums& sums = deviance.sums();
  std::vector<Matrix> effects;
  Vector theta = uniform_start(sums, 1);
  const double variance = deviance.at(theta, &effects).residual_squares / deviance.residual_df();
  for (size_t f = 0; f < effects.size(); ++f) {
    const auto levels = static_cast<double>(effects[f].cols());
    Matrix covariance = effects[f] * effects[f].transpose() / (levels * variance);
    covariance.diagonal().array() += 0.1 * levels / sums.rows;
    set_covariance(sums.factors[f], covariance, theta);
  }
  return theta;
}

/// As lme4's isSingular, but whatever the predictors' units.
bool is_singular(const MixedSums& sums, const Vector& theta) {
  return std::ranges::any_of(sums.factors, [&](const auto& factor) {
    return factor.lambda(theta).diagonal().cwiseAbs().minCoeff() < 1e-4;
  });
}

/// With few groups the deviance can have several minima, so such a model gets several starts.
Minimum best_minimum(const Deviance& deviance) {
  const MixedSums& sums = deviance.sums();
  Minimum best = minimize(deviance, moment_start(deviance));
  const auto has_few_levels = [](const auto& factor) { return factor.levels() < 20 + (2 * factor.size); };
  const bool is_cheap = sums.rows <= 5000 && sums.parameter_count() <= 12;
  const bool is_small = is_cheap && (std::ranges::any_of(sums.factors, has_few_levels) ||
                                     is_singular(sums, best.profile.theta));
  for (const double deviation : {1.0, 0.1, 5.0}) {
    if (best.converged && !is_small) break;
    Minimum other = minimize(deviance, uniform_start(sums, deviation));
    if (other.profile.deviance < best.profile.deviance - (best.converged ? 1e-7 : -1e-7))
      best = std::move(other);
  }
  return best;
}

/// If the fixed terms absorb a grouping factor, the REML deviance is the same for any variance of it. Errors
/// that depend on that variance are then arbitrary.
void drop_arbitrary_errors(const Deviance& deviance, const Vector& theta,
                           std::vector<Coefficient>& coefficients) {
  const Basis& basis = *deviance.sums().basis;
  for (const auto& factor : deviance.sums().factors) {
    if (factor.levels() > basis.rank()) continue;
    const auto with_variance = [&](double variance) {
      Vector other = theta;
      set_covariance(factor, Matrix::Identity(factor.size, factor.size) * variance, other);
      return deviance.at(other);
    };
    const auto small = with_variance(0.25);
    const auto large = with_variance(4);
    if (std::abs(small.deviance - large.deviance) > 1e-6) continue;
    const auto low = basis.coefficients(basis.least_squares(), small.covariance, missing);
    const auto high = basis.coefficients(basis.least_squares(), large.covariance, missing);
    for (size_t i = 0; i < coefficients.size(); ++i) {
      if (high[i].std_error > low[i].std_error * (1 + 1e-6))
        coefficients[i].std_error = coefficients[i].df = missing;
    }
  }
}

std::vector<std::string> effect_names(const MixedSums::Factor& factor) {
  std::vector<std::string> names;
  for (const auto& block : factor.grouping->blocks)
    names.insert(names.end(), block.names().begin(), block.names().end());
  return names;
}

std::vector<VarianceComponent> variance_components(const MixedSums& sums, const Vector& theta,
                                                   double residual_variance) {
  std::vector<VarianceComponent> components;
  for (const auto& factor : sums.factors) {
    const Matrix root = factor.whitening.transpose() * factor.lambda(theta);
    const Matrix covariance = root * root.transpose() * residual_variance;
    const Vector deviations = covariance.diagonal().cwiseSqrt();
    const auto names = effect_names(factor);
    for (Index i = 0; i < factor.size; ++i)
      components.push_back({factor.grouping->name, names[i], "", covariance(i, i), deviations[i], missing});
    for (const auto& [row, column] : factor.parameters) {
      if (row == column) continue;
      components.push_back({factor.grouping->name, names[column], names[row], covariance(row, column),
                            missing, covariance(row, column) / (deviations[row] * deviations[column])});
    }
  }
  components.push_back({"Residual", "", "", residual_variance, std::sqrt(residual_variance), missing});
  return components;
}

std::vector<GroupEffect> group_effects(const ModelFrame& frame, const Deviance& deviance,
                                       const Vector& theta) {
  std::vector<Matrix> modes;
  static_cast<void>(deviance.at(theta, &modes));
  std::vector<GroupEffect> found;
  for (size_t f = 0; f < modes.size(); ++f) {
    const MixedSums::Factor& factor = deviance.sums().factors[f];
    const Matrix effects = factor.whitening.transpose() * modes[f];
    const auto names = effect_names(factor);
    for (Index level = 0; level < factor.levels(); ++level) {
      const std::string name = frame.level_name(*factor.grouping, factor.examples[level]);
      for (Index i = 0; i < factor.size; ++i) {
        found.push_back({factor.grouping->name, name, names[i], effects(i, level)});
      }
    }
  }
  return found;
}

}  // namespace

Regression fit_mixed(const ModelFrame& frame, const Sample& sample, const RegressionOptions& options) {
  const MixedSums sums(frame, sample);
  const Basis& basis = *sums.basis;
  if (basis.perfect)
    bad_input("the fixed terms reproduce the response exactly, so there is no variance to model");
  const Deviance deviance(sums, !options.maximum_likelihood);
  const auto [profile, converged] = best_minimum(deviance);
  if (!std::isfinite(profile.deviance)) bad_input("the model's deviance cannot be computed for these data");
  const double variance = profile.residual_squares / deviance.residual_df();
  Regression result{
      .coefficients = basis.coefficients(basis.least_squares() + basis.to_columns() * profile.estimates,
                                         profile.covariance * variance, missing),
      // Without residual variance, the deviance falls without end.
      .converged = converged && profile.residual_squares > 1e-11 * basis.residual_squares,
      .singular = is_singular(sums, profile.theta),
      .criterion = profile.deviance};
  if (!options.details) return result;
  // Satterthwaite: df = 2 / Var(log variance), where theta and log s^2 have twice the inverse Hessian as
  // covariance.
  const Slopes slopes = deviance.slopes(profile, true);
  const Vector forms = inverse_quadratic_forms(slopes.hessian, slopes.log_variances);
  for (Index i = 0; i < forms.size(); ++i) {
    if (!basis.aliased[i]) result.coefficients[i].df = 1 / (forms[i] + (1 / deviance.residual_df()));
  }
  drop_arbitrary_errors(deviance, profile.theta, result.coefficients);
  result.variances = variance_components(sums, profile.theta, variance);
  result.effects = group_effects(frame, deviance, profile.theta);
  return result;
}

}  // namespace biasgrid
