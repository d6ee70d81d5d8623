#include "stats/detail/newton.hpp"

namespace biasgrid::detail {
namespace {

struct Direction {
  Vector step;
  /// The fall in deviance that the quadratic model promises.
  double promise = 0;
};

/// `scales` are the parameters' units.
Direction direction_of(const Slopes& slopes, const Vector& scales) {
  const Matrix hessian = scales.asDiagonal() * slopes.hessian * scales.asDiagonal();
  const Vector gradient = scales.cwiseProduct(slopes.gradient);
  Vector step;
  if (const Eigen::LLT<Matrix> factor(hessian); factor.info() == Eigen::Success)
    step = -factor.solve(gradient);
  if (step.size() > 0 && step.lpNorm<Eigen::Infinity>() <= 1)
    return {scales.cwiseProduct(step), -gradient.dot(step) / 2};
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(hessian);
  const Vector& curvatures = eigen.eigenvalues();
  const Vector along = eigen.eigenvectors().transpose() * gradient;
  const double flat = (1e-9 * curvatures.cwiseAbs().maxCoeff()) + 1e-7;
  step = (-along.array() / curvatures.array().abs().max(flat)).max(-1).min(1);
  // At a saddle, such as a variance of 0 that should be larger, the gradient shows no way off.
  if (curvatures[0] < -100 * flat && std::abs(step[0]) < 0.1) step[0] = along[0] > 0 ? -0.1 : 0.1;
  return {scales.cwiseProduct(eigen.eigenvectors() * step),
          -along.dot(step) - (step.dot(curvatures.cwiseProduct(step)) / 2)};
}

/// The standard deviation of the effect that each parameter belongs to, but not below that of a weak effect.
Vector scales_of(const MixedSums& sums, const Vector& theta) {
  Vector scales(theta.size());
  for (const auto& factor : sums.factors) {
    const Vector deviations = factor.lambda(theta).rowwise().norm();
    const double weak = std::sqrt(static_cast<double>(factor.levels()) / sums.rows);
    Index next = factor.first_parameter;
    for (const auto& parameter : factor.parameters)
      scales[next++] = std::max(deviations[parameter.first], weak);
  }
  return scales;
}

}  // namespace

Minimum minimize(const Deviance& deviance, const Vector& start) {
  Minimum best{deviance.at(start)};
  for (int iteration = 0; iteration < 500 && std::isfinite(best.profile.deviance); ++iteration) {
    const Slopes slopes = deviance.slopes(best.profile, false);
    if (!slopes.hessian.allFinite()) break;
    auto [step, promise] = direction_of(slopes, scales_of(deviance.sums(), best.profile.theta));
    const double noise = 1e-10 + (1e-14 * std::abs(best.profile.deviance));
    const double before = best.profile.deviance;
    const bool is_last = promise < noise;
    for (int halvings = 0; halvings < (is_last ? 1 : 20); ++halvings, step /= 2) {
      Profile next = deviance.at(best.profile.theta + step);
      if (next.deviance >= before + (is_last ? noise : 0)) continue;
      best.profile = std::move(next);
      break;
    }
    if (is_last || best.profile.deviance == before) {
      best.converged = promise < 1e-4;
      break;
    }
  }
  return best;
}

Vector inverse_quadratic_forms(const Matrix& hessian, const Matrix& rows) {
  const Vector scales = hessian.diagonal()
                            .cwiseMax(1e-12 * hessian.diagonal().maxCoeff())
                            .cwiseMax(1e-30)
                            .cwiseSqrt()
                            .cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(scales.asDiagonal() * hessian * scales.asDiagonal());
  const Vector inverses = (eigen.eigenvalues().array() > 1e-7).select(eigen.eigenvalues().cwiseInverse(), 0);
  return (rows * scales.asDiagonal() * eigen.eigenvectors()).cwiseAbs2() * inverses;
}

}  // namespace biasgrid::detail
