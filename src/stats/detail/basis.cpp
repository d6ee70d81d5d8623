#include "stats/detail/basis.hpp"

#include "base/error.hpp"
#include "stats/blas.hpp"

namespace biasgrid::detail {

void for_each_block(const ModelFrame& frame, const Sample& sample,
                    const std::function<void(size_t, const Matrix&)>& visit) {
  use_one_blas_thread();
  const auto columns = static_cast<Index>(frame.fixed().size());
  const auto block_rows = static_cast<size_t>(std::max<Index>(256, 2 * columns));
  Matrix block;
  for (size_t first = 0; first < sample.rows.size(); first += block_rows) {
    block.setZero(static_cast<Index>(std::min(block_rows, sample.rows.size() - first)), columns + 1);
    for (Index i = 0; i < block.rows(); ++i) {
      frame.fill(frame.fixed(), sample.rows[first + i], &block(i, 0), block.rows());
      block(i, columns) = frame.response(sample.rows[first + i]);
    }
    visit(first, block);
  }
}

Basis::Basis(const ModelFrame& frame, const Sample& sample,
             const std::function<void(size_t, const Matrix&)>& also) {
  const auto columns = static_cast<Index>(frame.fixed().size());
  Matrix r = Matrix::Zero(columns + 1, columns + 1);
  Matrix stacked;
  for_each_block(frame, sample, [&](size_t first, const Matrix& block) {
    stacked.resize(r.rows() + block.rows(), r.cols());
    stacked << r, block;
    const Eigen::HouseholderQR<Eigen::Ref<Matrix>> in_place(stacked);
    r = stacked.topRows(r.rows()).triangularView<Eigen::Upper>();
    if (also) also(first, block);
  });
  if (!r.allFinite()) bad_input("the values are too large to square");
  // Column by column, in order: one whose part outside the earlier ones is below 1e-7 of its length is
  // aliased.
  const Vector lengths = r.colwise().norm();
  std::vector<Index> kept;
  Vector workspace(r.cols());
  for (Index column = 0; column < columns; ++column) {
    const Index below = r.rows() - std::ssize(kept);
    aliased.push_back(r.col(column).tail(below).norm() <= 1e-7 * lengths[column]);
    if (aliased.back()) continue;
    Vector essential(below - 1);
    double tau = 0;
    double beta = 0;
    r.col(column).tail(below).makeHouseholder(essential, tau, beta);
    r.bottomRightCorner(below, r.cols() - column).applyHouseholderOnTheLeft(essential, tau, workspace.data());
    kept.push_back(column);
  }
  const Index size = std::ssize(kept);
  if (size == 0) bad_input("every column of the model is 0");
  const Matrix inverse = Matrix(r(Eigen::seqN(0, size), kept))
                             .triangularView<Eigen::Upper>()
                             .solve(Matrix::Identity(size, size));
  transform = Matrix::Zero(columns + 1, size + 1);
  transform(kept, Eigen::seqN(0, size)) = inverse;
  transform(kept, size) = -inverse * r.col(columns).head(size);
  transform(columns, size) = 1;
  residual_squares = r.col(columns).tail(r.rows() - size).squaredNorm();
  perfect = std::sqrt(residual_squares) <= 1e-13 * lengths[columns];
}

std::vector<Coefficient> Basis::coefficients(const Vector& estimates, const Matrix& covariance,
                                             double df) const {
  const Matrix back = to_columns();
  const Vector variances = (back * covariance).cwiseProduct(back).rowwise().sum();
  std::vector<Coefficient> result;
  result.reserve(back.rows());
  for (Index i = 0; i < back.rows(); ++i) {
    result.push_back(aliased[i] ? Coefficient{.aliased = true}
                                : Coefficient{estimates[i], std::sqrt(variances[i]), df});
  }
  return result;
}

Meat::Meat(Index size, const RegressionOptions& options) : options_(options), sum_(Matrix::Zero(size, size)) {
  if (options.errors == ErrorKind::cluster)
    by_cluster_.setZero(size, Index{std::ranges::max(options.clusters)} + 1);
}

void Meat::add(size_t first, const Matrix& x, const Vector& residuals, const Vector& leverages) {
  if (options_.errors == ErrorKind::cluster) {
    for (Index i = 0; i < x.rows(); ++i)
      by_cluster_.col(options_.clusters[first + i]) += residuals[i] * x.row(i).transpose();
    return;
  }
  if (leverages.maxCoeff() > 1 - 1e-10)
    bad_input("HC3 errors are undefined, since one row alone decides a coefficient");
  const Matrix scores = (residuals.array() / (1 - leverages.array())).matrix().asDiagonal() * x;
  sum_.noalias() += scores.transpose() * scores;
}

Matrix Meat::total() const {
  if (options_.errors != ErrorKind::cluster) return sum_;
  return by_cluster_ * by_cluster_.transpose() * (clusters() / (clusters() - 1));
}

}  // namespace biasgrid::detail
