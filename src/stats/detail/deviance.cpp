#include "stats/detail/deviance.hpp"

#include <numbers>

#include "stats/blas.hpp"

namespace biasgrid::detail {

/// Block Cholesky elimination of the random effects, which leaves [X y]'V^-1 [X y].
struct Deviance::Elimination {
  Elimination(const MixedSums& all, Profile& result)
      : sums(all), profile(result), width(all.basis->rank() + 1), islands(all.islands) {
    for (const auto& factor : sums.factors) lambdas.push_back(factor.lambda(profile.theta));
    remainder = Matrix::Identity(width, width);
    remainder(width - 1, width - 1) = sums.basis->residual_squares;
    eliminate_first_factor();
    for (auto& island : islands) eliminate(island);
  }

  void eliminate_first_factor() {
    const Index size = sums.factors[0].size;
    const Index levels = sums.factors[0].levels();
    const Matrix transposed = lambdas[0].transpose();
    const Matrix halves = transposed * sums.zz;
    profile.whiteners = transposed.replicate(1, levels);
    profile.whitened.resize(size * levels, width);
    Matrix inner(size, size);
    for (Index level = 0; level < levels; ++level) {
      inner.noalias() = halves.middleCols(level * size, size).lazyProduct(lambdas[0]);
      inner.diagonal().array() += 1;
      const Eigen::LLT<Eigen::Ref<Matrix>> factor(inner);
      log_determinant += 2 * std::log(inner.diagonal().prod());
      auto whitener = profile.whiteners.middleCols(level * size, size);
      factor.matrixL().solveInPlace(whitener);
      auto whitened = profile.whitened.middleRows(level * size, size);
      whitened.noalias() = whitener.lazyProduct(sums.level_zxy(level));
      if (!sums.links.empty()) subtract_link(sums.links[level], whitener * sums.links[level].zz, whitened);
    }
    remainder.noalias() -= profile.whitened.transpose() * profile.whitened;
  }

  void subtract_link(const MixedSums::Link& link, const Matrix& linked,
                     const Eigen::Ref<const Matrix>& whitened) {
    MixedSums::Island& island = islands[link.island];
    const Matrix product = linked.transpose() * linked;
    for (Index j = 0; j < product.cols(); ++j) {
      for (Index i = j; i < product.rows(); ++i) island.zz(link.columns[i], link.columns[j]) -= product(i, j);
    }
    island.zxy(link.columns, Eigen::placeholders::all) -= linked.transpose() * whitened;
  }

  /// Leaves the Cholesky factor in `zz`, and its inverse times Lambda'Z'[X y] in `zxy`. Only lower triangles
  /// are read.
  void eliminate(MixedSums::Island& island) {
    Matrix& zz = island.zz;
    for (const auto& [factor, level, offset] : island.members) {
      const Matrix& lambda = lambdas[factor];
      const Index size = lambda.rows();
      auto own = zz.block(offset, offset, size, size);
      own = Matrix(own.selfadjointView<Eigen::Lower>());
      auto column = zz.block(offset, offset, zz.rows() - offset, size);
      auto row = zz.block(offset, 0, size, offset + size);
      column = column * lambda;
      row = lambda.transpose() * row;
      island.zxy.middleRows(offset, size) = lambda.transpose() * island.zxy.middleRows(offset, size);
    }
    zz.diagonal().array() += 1;
    if (!cholesky_in_place({zz.data(), static_cast<size_t>(zz.size())}, zz.rows())) log_determinant = missing;
    log_determinant += 2 * zz.diagonal().array().log().sum();
    zz.triangularView<Eigen::Lower>().solveInPlace(island.zxy);
    remainder.noalias() -= island.zxy.transpose() * island.zxy;
  }

  /// Back-substitution. `residual` is [-estimates, 1].
  [[nodiscard]] std::vector<Matrix> modes(const Vector& residual) const {
    std::vector<Matrix> effects;
    effects.reserve(sums.factors.size());
    for (const auto& factor : sums.factors) effects.emplace_back(factor.size, factor.levels());
    std::vector<Vector> by_island;
    for (const auto& island : islands) {
      Vector& own = by_island.emplace_back(
          island.zz.triangularView<Eigen::Lower>().transpose().solve(island.zxy * residual));
      for (const auto& [factor, level, offset] : island.members) {
        auto part = own.segment(offset, lambdas[factor].rows());
        effects[factor].col(level) = part = lambdas[factor] * part;
      }
    }
    const Index size = sums.factors[0].size;
    for (Index level = 0; level < sums.factors[0].levels(); ++level) {
      Vector left = sums.level_zxy(level) * residual;
      if (!sums.links.empty())
        left -= sums.links[level].zz * by_island[sums.links[level].island](sums.links[level].columns);
      const auto whitener = profile.whiteners.middleCols(level * size, size);
      effects[0].col(level) = whitener.transpose() * (whitener * left);
    }
    return effects;
  }

  const MixedSums& sums;
  Profile& profile;
  Index width;
  std::vector<MixedSums::Island> islands;
  std::vector<Matrix> lambdas;
  Matrix remainder;
  double log_determinant = 0;
};

Deviance::Deviance(const MixedSums& sums, bool restricted)
    : sums_(sums),
      restricted_(restricted),
      residual_df_(sums.rows - (restricted ? static_cast<double>(sums.basis->rank()) : 0)) {
  // The basis is X R^-1, whose determinant REML must have back.
  for (Index row = 0, column = 0; column < sums.basis->rank(); ++row) {
    if (!sums.basis->aliased[row])
      basis_log_determinant_ -= 2 * std::log(std::abs(sums.basis->transform(row, column++)));
  }
}

Profile Deviance::at(const Vector& theta, std::vector<Matrix>* effects) const {
  Profile profile{.theta = theta};
  const Elimination eliminated(sums_, profile);
  const Index rank = sums_.basis->rank();
  const Eigen::LLT<Matrix> fixed(eliminated.remainder.topLeftCorner(rank, rank));
  profile.covariance = fixed.solve(Matrix::Identity(rank, rank));
  profile.estimates = fixed.solve(eliminated.remainder.col(rank).head(rank));
  profile.residual_squares =
      eliminated.remainder(rank, rank) - profile.estimates.dot(eliminated.remainder.col(rank).head(rank));
  profile.deviance =
      eliminated.log_determinant +
      (residual_df_ * (1 + std::log(2 * std::numbers::pi * profile.residual_squares / residual_df_)));
  if (restricted_)
    profile.deviance += basis_log_determinant_ + (2 * fixed.matrixLLT().diagonal().array().log().sum());
  if (fixed.info() != Eigen::Success || !std::isfinite(profile.deviance))
    profile.deviance = std::numeric_limits<double>::infinity();
  if (effects != nullptr) *effects = eliminated.modes((Vector(rank + 1) << -profile.estimates, 1).finished());
  return profile;
}

Slopes Deviance::slopes(const Profile& profile, bool with_variances) const {
  return sums_.factors.size() == 1 ? exact_slopes(profile, with_variances) : numerical_slopes(profile);
}

Slopes Deviance::numerical_slopes(const Profile& profile) const {
  const Index count = profile.theta.size();
  const Matrix back = sums_.basis->to_columns();
  const auto log_variances = [&](const Profile& point) -> Vector {
    return ((back * point.covariance).cwiseProduct(back).rowwise().sum() * point.residual_squares)
        .array()
        .log();
  };
  const Matrix steps = (5e-4 * profile.theta.array().abs().max(0.1)).matrix().asDiagonal();
  Slopes slopes{Vector(count), Matrix(count, count), Matrix(back.rows(), count)};
  Vector bends(count);
  for (Index i = 0; i < count; ++i) {
    const Profile up = at(profile.theta + steps.col(i));
    const Profile down = at(profile.theta - steps.col(i));
    slopes.gradient[i] = (up.deviance - down.deviance) / (2 * steps(i, i));
    slopes.log_variances.col(i) = (log_variances(up) - log_variances(down)) / (2 * steps(i, i));
    bends[i] = up.deviance + down.deviance - (2 * profile.deviance);
    slopes.hessian(i, i) = bends[i] / (steps(i, i) * steps(i, i));
    for (Index j = 0; j < i; ++j) {
      const Vector both = steps.col(i) + steps.col(j);
      const double bend =
          at(profile.theta + both).deviance + at(profile.theta - both).deviance - (2 * profile.deviance);
      slopes.hessian(i, j) = slopes.hessian(j, i) =
          (bend - bends[i] - bends[j]) / (2 * steps(i, i) * steps(j, j));
    }
  }
  return slopes;
}

}  // namespace biasgrid::detail
