#include <limits>
#include <utility>

#include <numeric>
#include "stats/detail/basis.hpp"

// The models without random effects.
namespace biasgrid {
namespace {

using detail::Basis;
using detail::Index;
using detail::Matrix;
using detail::Meat;
using detail::Vector;

/// Where the model absorbs the clusters, their scores cancel and a sandwich holds only rounding noise. Under
/// separation a group leaves no residuals either, and there the model's own error is the floor.
void guard_sandwich(std::vector<Coefficient>& robust, const std::vector<Coefficient>& plain, bool separated) {
  for (size_t i = 0; i < robust.size(); ++i) {
    double& error = robust[i].std_error;
    if (separated) {
      error = std::fmax(error, plain[i].std_error);
    } else if (error < 1e-6 * plain[i].std_error) {
      error = missing;
    }
  }
}

class Logistic {
 public:
  Logistic(const ModelFrame& frame, const Sample& sample)
      : frame_(frame), sample_(sample), basis_(frame, sample), back_(basis_.to_columns()) {}

  Regression fit(const RegressionOptions& options) {
    Regression result;
    result.separated = !maximize(false);
    if (result.separated) result.converged = maximize(true);
    Matrix covariance = point_.inverse;
    double df = std::numeric_limits<double>::infinity();
    if (options.errors != ErrorKind::classical) {
      Meat meat(basis_.rank(), options);
      each_block(point_.estimates, [&](size_t first, const Block& block) {
        const Vector leverages = leverages_of(block);
        meat.add(first, block.x, result.separated ? firth_residuals(block, leverages) : block.residuals,
                 leverages);
      });
      covariance = point_.inverse * meat.total() * point_.inverse;
      if (options.errors == ErrorKind::cluster) df = meat.clusters() - 1;
    }
    result.coefficients = basis_.coefficients(back_ * point_.estimates, covariance, df);
    guard_sandwich(result.coefficients, basis_.coefficients(back_ * point_.estimates, point_.inverse, df),
                   result.separated);
    return result;
  }

 private:
  struct Block {
    Matrix x;
    Vector probabilities;
    Vector weights;
    Vector residuals;
    double log_likelihood = 0;
  };

  struct Point {
    Vector estimates;
    Vector score;
    Matrix inverse;
    double objective = 0;
    double least_information = 0;
  };

  void each_block(const Vector& estimates, const std::function<void(size_t, const Block&)>& visit) const {
    detail::for_each_block(frame_, sample_, [&](size_t first, const Matrix& rows) {
      Block block{.x = rows.leftCols(back_.rows()) * back_};
      const Eigen::ArrayXd y = rows.rightCols<1>();
      const Eigen::ArrayXd logits = block.x * estimates;
      const Eigen::ArrayXd odds = (-logits.abs()).exp();
      const Eigen::ArrayXd smaller = odds / (1 + odds);
      block.probabilities = (logits > 0).select(1 - smaller, smaller);
      block.weights = smaller * (1 - smaller);
      block.residuals = (logits > 0).select(y - 1 + smaller, y - smaller);
      block.log_likelihood = (y * logits - logits.max(0) - odds.log1p()).sum();
      visit(first, block);
    });
  }

  [[nodiscard]] Vector leverages_of(const Block& block) const {
    return (block.x * point_.inverse).cwiseProduct(block.x).rowwise().sum().cwiseProduct(block.weights);
  }

  static Vector firth_residuals(const Block& block, const Vector& leverages) {
    return block.residuals.array() + leverages.array() * (0.5 - block.probabilities.array());
  }

  [[nodiscard]] Point evaluate(const Vector& estimates, bool penalized) const {
    Point point{estimates, Vector::Zero(estimates.size())};
    Matrix information = Matrix::Zero(estimates.size(), estimates.size());
    each_block(estimates, [&](size_t, const Block& block) {
      information.noalias() += block.x.transpose() * (block.weights.asDiagonal() * block.x);
      point.score.noalias() += block.x.transpose() * block.residuals;
      point.objective += block.log_likelihood;
    });
    const Eigen::LLT<Matrix> factor(information);
    if (factor.info() != Eigen::Success) return {.objective = -std::numeric_limits<double>::infinity()};
    point.inverse = factor.solve(Matrix::Identity(estimates.size(), estimates.size()));
    point.least_information = 1 / point.inverse.trace();
    if (penalized) point.objective += factor.matrixLLT().diagonal().array().log().sum();
    return point;
  }

  /// Under separation the estimates run off to infinity, and the information in that direction falls to 0.
  bool maximize(bool penalized) {
    point_ = evaluate(Vector::Zero(basis_.rank()), penalized);
    for (int iteration = 0; iteration < (penalized ? 1000 : 100) && point_.least_information > 1e-13;
         ++iteration) {
      Vector score = point_.score;
      if (penalized) {
        score.setZero();
        each_block(point_.estimates, [&](size_t, const Block& block) {
          score.noalias() += block.x.transpose() * firth_residuals(block, leverages_of(block));
        });
      }
      Vector step = point_.inverse * score;
      // The basis is orthonormal, so this is the length of the change in the rows' logits.
      if (step.norm() < 1e-9 * (1 + point_.estimates.norm())) return true;
      // With saturated cells Firth's step is twice too long, so a step must earn a fair part of its promise.
      for (int halvings = 0;; ++halvings, step /= 2) {
        if (halvings == 40) return false;
        Point next = evaluate(point_.estimates + step, penalized);
        if (next.objective - point_.objective <
            (0.25 * score.dot(step)) - (1e-14 * std::abs(point_.objective)))
          continue;
        point_ = std::move(next);
        break;
      }
      if (penalized && score.dot(step) < 1e-13) return true;
    }
    return false;
  }

  const ModelFrame& frame_;
  const Sample& sample_;
  Basis basis_;
  Matrix back_;
  Point point_;
};

}  // namespace

Regression fit_least_squares(const ModelFrame& frame, const Sample& sample,
                             const RegressionOptions& options) {
  const Basis basis(frame, sample);
  const Index rank = basis.rank();
  const auto n = static_cast<double>(sample.rows.size());
  double df = n - static_cast<double>(rank);
  const bool perfect = basis.perfect || df < 1;
  const Matrix classical = Matrix::Identity(rank, rank) * (perfect ? missing : basis.residual_squares / df);
  Matrix covariance = classical;
  if (options.errors != ErrorKind::classical && !perfect) {
    Meat meat(rank, options);
    detail::for_each_block(frame, sample, [&](size_t first, const Matrix& block) {
      const Matrix rows = block * basis.transform;
      meat.add(first, rows.leftCols(rank), rows.col(rank), rows.leftCols(rank).rowwise().squaredNorm());
    });
    covariance = meat.total();
    if (options.errors == ErrorKind::cluster) covariance *= (n - 1) / std::exchange(df, meat.clusters() - 1);
  }
  Regression result{.coefficients = basis.coefficients(basis.least_squares(), covariance, df),
                    .perfect = perfect};
  guard_sandwich(result.coefficients, basis.coefficients(basis.least_squares(), classical, df), false);
  return result;
}

Regression fit_logistic(const ModelFrame& frame, const Sample& sample, const RegressionOptions& options) {
  return Logistic(frame, sample).fit(options);
}

}  // namespace biasgrid
