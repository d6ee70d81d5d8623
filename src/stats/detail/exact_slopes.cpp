#include "stats/detail/deviance.hpp"

// The derivatives of the deviance for one grouping factor. V is linear in Psi, so for symmetric changes A and
// B of Psi, with P the REML projection (V^-1 for the traces under ML) and V_A = Z A Z':
//
//     first  = tr(P V_A) - m y'P V_A P y / r
//     second = -tr(P V_A P V_B) + m (2 y'P V_A P V_B P y / r - y'P V_A P y y'P V_B P y / r^2)
//
// For each level let W = Z'V^-1 Z, s = Z'P y, and U = Z'V^-1 X C^(1/2) with C = (X'V^-1 X)^-1. Z'P Z is then
// blockdiag(W) - U U', and every sum over levels is one matrix product.
namespace biasgrid::detail {
namespace {

/// For each level a column: the vectorised W, U U', s s' and U, and s.
struct LevelTerms {
  Matrix w;
  Matrix uu;
  Matrix ss;
  Matrix u;
  Matrix s;
};

LevelTerms level_terms(const MixedSums& sums, const Profile& profile, const Matrix& root) {
  const Index q = sums.factors[0].size;
  const Index p = sums.basis->rank();
  const Index levels = sums.factors[0].levels();
  LevelTerms terms{Matrix(q * q, levels), Matrix(q * q, levels), Matrix(q * q, levels), Matrix(q * p, levels),
                   Matrix(q, levels)};
  Matrix half(q, q);
  Matrix reduced(q, p + 1);
  for (Index level = 0; level < levels; ++level) {
    const auto as_matrix = [&](Matrix& all) {
      return Eigen::Map<Matrix>(all.col(level).data(), q, all.rows() / q);
    };
    half.noalias() = profile.whiteners.middleCols(level * q, q).lazyProduct(sums.level_zz(level));
    as_matrix(terms.w) = sums.level_zz(level) - half.transpose().lazyProduct(half);
    reduced = sums.level_zxy(level) - half.transpose().lazyProduct(profile.whitened.middleRows(level * q, q));
    as_matrix(terms.u).noalias() = reduced.leftCols(p).lazyProduct(root);
    terms.s.col(level) = reduced.col(p) - reduced.leftCols(p).lazyProduct(profile.estimates);
    as_matrix(terms.uu).noalias() = as_matrix(terms.u).lazyProduct(as_matrix(terms.u).transpose());
    as_matrix(terms.ss).noalias() = terms.s.col(level) * terms.s.col(level).transpose();
  }
  return terms;
}

/// From the sum of vec(M) vec(N)', for M and N with q rows: the sum of M_i. (x) N_j., a column for each (i,
/// j).
Matrix rearranged(const Matrix& products, Index q) {
  const Index left = products.rows() / q;
  const Index right = products.cols() / q;
  Matrix result(left * right, q * q);
  for (Index j = 0; j < q; ++j) {
    for (Index i = 0; i < q; ++i) {
      for (Index l = 0; l < right; ++l) {
        for (Index k = 0; k < left; ++k)
          result(k + (left * l), i + (q * j)) = products(i + (q * k), j + (q * l));
      }
    }
  }
  return result;
}

}  // namespace

Slopes Deviance::exact_slopes(const Profile& profile, bool with_variances) const {
  const MixedSums::Factor& factor = sums_.factors[0];
  const Index q = factor.size;
  const Index count = profile.theta.size();
  const double precision = residual_df_ / profile.residual_squares;
  const Matrix root = profile.covariance.llt().matrixL();
  const LevelTerms terms = level_terms(sums_, profile, root);

  // The change of Psi = Lambda Lambda' with each parameter, vectorised.
  const Matrix lambda = factor.lambda(profile.theta);
  Matrix changes = Matrix::Zero(q * q, count);
  for (Index a = 0; a < count; ++a) {
    const auto [row, column] = factor.parameters[a];
    Eigen::Map<Matrix> change(changes.col(a).data(), q, q);
    change.row(row) += lambda.col(column).transpose();
    change.col(row) += lambda.col(column);
  }

  Vector by_psi = terms.w.rowwise().sum() - precision * terms.ss.rowwise().sum();
  Matrix partner = 2 * precision * terms.ss - terms.w;
  if (restricted_) {
    by_psi -= terms.uu.rowwise().sum();
    partner += 2 * terms.uu;
  }
  const Vector residual_slopes = changes.transpose() * terms.ss.rowwise().sum() / profile.residual_squares;
  const Matrix mixed = rearranged(terms.u * terms.s.transpose(), q) * changes;
  Slopes slopes{.gradient = changes.transpose() * by_psi};
  slopes.hessian = changes.transpose() * (rearranged(terms.w * partner.transpose(), q) * changes) -
                   2 * precision * mixed.transpose() * mixed -
                   residual_df_ * residual_slopes * residual_slopes.transpose();
  // The sum of U' A U, which is also the change of C in units of its root.
  Matrix fixed;
  if (restricted_ || with_variances) fixed = rearranged(terms.u * terms.u.transpose(), q) * changes;
  if (restricted_) slopes.hessian.noalias() -= fixed.transpose() * fixed;
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < count; ++b) {
      const bool same_column = factor.parameters[a].second == factor.parameters[b].second;
      if (same_column)
        slopes.hessian(a, b) += 2 * by_psi[factor.parameters[a].first + (q * factor.parameters[b].first)];
    }
  }
  if (!with_variances) return slopes;
  const Matrix directions = (sums_.basis->to_columns() * root).rowwise().normalized();
  slopes.log_variances.resize(directions.rows(), count);
  for (Index a = 0; a < count; ++a) {
    const Eigen::Map<const Matrix> change(fixed.col(a).data(), root.rows(), root.rows());
    slopes.log_variances.col(a) =
        (directions * change).cwiseProduct(directions).rowwise().sum().array() - residual_slopes[a];
  }
  return slopes;
}

}  // namespace biasgrid::detail
