#pragma once

#include <optional>

#include "stats/detail/basis.hpp"

namespace biasgrid::detail {

/// All that a mixed model needs of its rows: cross-products. X and y are in the least-squares basis, and each
/// block of random effects is whitened, so that the identity is a good start whatever the data's units.
///
/// The grouping factor with the most effects comes first, and is eliminated level by level. The levels of the
/// others fall into islands that share no row, and each island is one dense matrix.
struct MixedSums {
  struct Factor {
    const ModelFrame::Grouping* grouping = nullptr;
    /// Effects a level.
    Index size = 0;
    /// One row of each level.
    std::vector<uint32_t> examples;
    /// Lower-triangular and block-diagonal: the whitened effects' columns are Z `whitening`'.
    Matrix whitening;
    /// The row and column in Lambda of each parameter, and where these start among all parameters.
    std::vector<std::pair<Index, Index>> parameters;
    Index first_parameter = 0;

    [[nodiscard]] Index levels() const { return std::ssize(examples); }
    /// The Cholesky factor of its relative covariance Psi.
    [[nodiscard]] Matrix lambda(const Vector& theta) const;
  };

  struct Island {
    struct Member {
      size_t factor = 0;
      uint32_t level = 0;
      Index offset = 0;
    };
    std::vector<Member> members;
    /// Z'Z and Z'[X y] of its effects.
    Matrix zz;
    Matrix zxy;
  };

  /// How one level of the first factor meets the other factors.
  struct Link {
    size_t island = 0;
    /// Ascending positions in the island, and the level's Z' times those columns.
    std::vector<Index> columns;
    Matrix zz;
  };

  MixedSums(const ModelFrame& frame, const Sample& sample);

  [[nodiscard]] Index parameter_count() const {
    return factors.back().first_parameter + std::ssize(factors.back().parameters);
  }
  [[nodiscard]] auto level_zz(Index level) const {
    return zz.middleCols(level * factors[0].size, factors[0].size);
  }
  [[nodiscard]] auto level_zxy(Index level) const {
    return zxy.middleCols(level * (basis->rank() + 1), basis->rank() + 1);
  }

  double rows = 0;
  std::optional<Basis> basis;
  std::vector<Factor> factors;
  /// The first factor's Z'Z and Z'[X y], level after level.
  Matrix zz;
  Matrix zxy;
  std::vector<Link> links;
  std::vector<Island> islands;
};

}  // namespace biasgrid::detail
