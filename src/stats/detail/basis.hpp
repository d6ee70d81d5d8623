#pragma once

#include <Eigen/Dense>
#include <functional>

#include "stats/regression.hpp"

// The headers of this folder are for src/stats alone, so that Eigen stays out of the rest.
namespace biasgrid::detail {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Index = Eigen::Index;

/// Calls `visit(first, block)` on [X y], a fixed number of the sample's rows at a time.
void for_each_block(const ModelFrame& frame, const Sample& sample,
                    const std::function<void(size_t, const Matrix&)>& visit);

/// The least-squares fit as a change of variables: [X y] `transform` has orthonormal columns in place of X,
/// and the residuals in place of y. Every model works in these, where badly scaled data cost no digits.
struct Basis {
  /// `also` sees each block, to save a pass over the data. Aliased columns are found as R's lm finds them.
  Basis(const ModelFrame& frame, const Sample& sample,
        const std::function<void(size_t, const Matrix&)>& also = {});

  [[nodiscard]] Index rank() const { return transform.cols() - 1; }
  /// X `to_columns()` is the orthonormal basis. The rows of aliased columns are 0.
  [[nodiscard]] Matrix to_columns() const { return transform.topLeftCorner(transform.rows() - 1, rank()); }
  [[nodiscard]] Vector least_squares() const { return -transform.col(rank()).head(transform.rows() - 1); }
  /// From estimates for X's columns, and their covariance in the basis.
  [[nodiscard]] std::vector<Coefficient> coefficients(const Vector& estimates, const Matrix& covariance,
                                                      double df) const;

  Matrix transform;
  std::vector<bool> aliased;
  double residual_squares = 0;
  bool perfect = false;
};

/// The middle of a sandwich estimator, summed over rows or clusters.
class Meat {
 public:
  Meat(Index size, const RegressionOptions& options);
  /// The scores of the rows from `first` on are `x` times `residuals`.
  void add(size_t first, const Matrix& x, const Vector& residuals, const Vector& leverages);
  [[nodiscard]] Matrix total() const;
  [[nodiscard]] double clusters() const { return static_cast<double>(by_cluster_.cols()); }

 private:
  const RegressionOptions& options_;
  Matrix sum_;
  Matrix by_cluster_;
};

}  // namespace biasgrid::detail
