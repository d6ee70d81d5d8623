#include "stats/detail/mixed_sums.hpp"

#include <algorithm>
#include <numeric>

#include <map>
#include "base/error.hpp"
#include "base/hash.hpp"

namespace biasgrid::detail {
namespace {

constexpr Index largest_island = 15'000;

class SumsBuilder {
 public:
  SumsBuilder(const ModelFrame& frame, const Sample& sample, MixedSums& sums)
      : frame_(frame), sample_(sample), sums_(sums) {}

  void build() {
    make_factors();
    if (sums_.factors.size() > 1) make_islands();
    whiten();
    const auto width = static_cast<Index>(frame_.fixed().size()) + 1;
    const MixedSums::Factor& first = sums_.factors[0];
    sums_.zz.setZero(first.size, first.size * first.levels());
    // Z'[X y] is summed transposed, so that a row's values lie together.
    xyz_.setZero(width, first.size * first.levels());
    for (auto& island : sums_.islands) island.zxy.setZero(width, island.zz.rows());
    const Basis& basis = sums_.basis.emplace(frame_, sample_, [&](size_t start, const Matrix& block) {
      const Matrix by_row = block.transpose();
      for (Index i = 0; i < block.rows(); ++i) add_row(start + i, by_row.col(i));
    });
    const Matrix in_basis = xyz_.transpose() * basis.transform;
    sums_.zxy.resize(first.size, in_basis.cols() * first.levels());
    for (Index level = 0; level < first.levels(); ++level) {
      sums_.zxy.middleCols(level * in_basis.cols(), in_basis.cols()).noalias() =
          first.whitening * in_basis.middleRows(level * first.size, first.size);
      auto own = sums_.zz.middleCols(level * first.size, first.size);
      own = first.whitening * own * first.whitening.transpose();
    }
    for (auto& link : sums_.links) link.zz = first.whitening * link.zz;
    for (auto& island : sums_.islands) island.zxy = island.zxy.transpose() * basis.transform;
  }

 private:
  struct Place {
    size_t island = 0;
    Index offset = 0;
  };

  void make_factors() {
    std::vector<std::pair<MixedSums::Factor, std::vector<uint32_t>>> found;
    for (const auto& grouping : frame_.groupings()) {
      auto [of_row, examples] = frame_.codes(grouping, sample_);
      MixedSums::Factor factor{.grouping = &grouping, .examples = std::move(examples)};
      if (factor.levels() < 2)
        bad_input("the group {} has only one level, and a mixed model needs at least two", grouping.name);
      for (const auto& block : grouping.blocks) {
        const Index end = factor.size + static_cast<Index>(block.size());
        if (factor.examples.size() * block.size() >= sample_.rows.size()) {
          bad_input("{} has {} random effects for {} rows, so they cannot be told from the residuals",
                    grouping.name, factor.examples.size() * block.size(), sample_.rows.size());
        }
        for (; factor.size < end; ++factor.size) {
          for (Index row = factor.size; row < end; ++row) factor.parameters.emplace_back(row, factor.size);
        }
      }
      if (factor.size > 50)
        bad_input("{} has {} random effects a level, and the limit is 50", grouping.name, factor.size);
      found.emplace_back(std::move(factor), std::move(of_row));
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& entry) { return entry.first.size * entry.first.levels(); });
    for (auto& [factor, of_row] : found) {
      factor.first_parameter = sums_.factors.empty() ? 0 : sums_.parameter_count();
      z_.emplace_back(factor.size);
      sums_.factors.push_back(std::move(factor));
      codes_.push_back(std::move(of_row));
    }
  }

  /// Levels that share a row are on one island.
  void make_islands() {
    std::vector<size_t> starts{0};
    for (const auto& factor : sums_.factors) starts.push_back(starts.back() + factor.examples.size());
    std::vector<size_t> parent(starts.back());
    std::iota(parent.begin(), parent.end(), 0);
    const auto root = [&](size_t node) {
      while (parent[node] != node) node = parent[node] = parent[parent[node]];
      return node;
    };
    for (size_t f = 1; f < codes_.size(); ++f) {
      for (size_t i = 0; i < sample_.rows.size(); ++i)
        parent[root(codes_[0][i])] = root(starts[f] + codes_[f][i]);
    }
    std::map<size_t, size_t> island_of_root;
    std::vector<Index> sizes;
    places_.resize(codes_.size());
    for (size_t f = 1; f < codes_.size(); ++f) {
      for (uint32_t level = 0; level < sums_.factors[f].examples.size(); ++level) {
        const size_t island =
            island_of_root.try_emplace(root(starts[f] + level), island_of_root.size()).first->second;
        sums_.islands.resize(island_of_root.size());
        sizes.resize(island_of_root.size());
        sums_.islands[island].members.push_back({f, level, sizes[island]});
        places_[f].push_back({island, sizes[island]});
        sizes[island] += sums_.factors[f].size;
      }
    }
    for (size_t island = 0; island < sizes.size(); ++island) {
      if (sizes[island] > largest_island)
        bad_input("apart from the largest group, {} random effects are crossed, and the limit is {}",
                  sizes[island], largest_island);
      sums_.islands[island].zz.setZero(sizes[island], sizes[island]);
    }
    make_links();
  }

  void make_links() {
    sums_.links.resize(sums_.factors[0].examples.size());
    for (size_t f = 1; f < codes_.size(); ++f) {
      for (size_t i = 0; i < sample_.rows.size(); ++i) {
        MixedSums::Link& link = sums_.links[codes_[0][i]];
        const Place place = places_[f][codes_[f][i]];
        link.island = place.island;
        auto at = std::ranges::lower_bound(link.columns, place.offset);
        if (at != link.columns.end() && *at == place.offset) continue;
        at = link.columns.insert(at, sums_.factors[f].size, 0);
        std::iota(at, at + sums_.factors[f].size, place.offset);
      }
    }
    for (auto& link : sums_.links) link.zz.setZero(sums_.factors[0].size, std::ssize(link.columns));
  }

  void read_z(size_t factor, size_t row) {
    double* out = z_[factor].setZero().data();
    for (const auto& block : sums_.factors[factor].grouping->blocks) {
      frame_.fill(block, sample_.rows[row], out, 1);
      out += block.size();
    }
  }

  /// Any invertible matrix gives the same fit, so the second moments of some rows are enough.
  void whiten() {
    for (size_t f = 0; f < codes_.size(); ++f) {
      MixedSums::Factor& factor = sums_.factors[f];
      const size_t count = std::min<size_t>(sample_.rows.size(), 1024);
      Matrix some(factor.size, count);
      for (size_t i = 0; i < count; ++i) {
        read_z(f, count == sample_.rows.size() ? i : mix(i) % sample_.rows.size());
        some.col(static_cast<Index>(i)) = z_[f];
      }
      const Matrix all_moments = some * some.transpose() / static_cast<double>(count);
      Matrix moments = Matrix::Zero(factor.size, factor.size);
      for (const auto& [row, column] : factor.parameters) moments(row, column) = all_moments(row, column);
      moments.diagonal() = (moments.diagonal().array() > 0).select(moments.diagonal() * (1 + 1e-10), 1);
      factor.whitening = moments.llt().matrixL().solve(Matrix::Identity(factor.size, factor.size));
    }
  }

  void add_row(size_t row, const Eigen::Ref<const Vector>& xy) {
    // The first factor's columns are whitened after summing, since most of a row is 0 before.
    read_z(0, row);
    const Index size = z_[0].size();
    for (Index i = 0; i < size; ++i) {
      if (z_[0][i] == 0) continue;
      sums_.zz.col((codes_[0][row] * size) + i) += z_[0][i] * z_[0];
      xyz_.col((codes_[0][row] * size) + i) += z_[0][i] * xy;
    }
    for (size_t f = 1; f < codes_.size(); ++f) {
      read_z(f, row);
      z_[f] = sums_.factors[f].whitening * z_[f];
      MixedSums::Link& link = sums_.links[codes_[0][row]];
      MixedSums::Island& island = sums_.islands[link.island];
      const Index offset = places_[f][codes_[f][row]].offset;
      link.zz.middleCols(std::ranges::lower_bound(link.columns, offset) - link.columns.begin(), z_[f].size())
          .noalias() += z_[0] * z_[f].transpose();
      island.zxy.middleCols(offset, z_[f].size()).noalias() += xy * z_[f].transpose();
      for (size_t other = 1; other <= f; ++other) {
        island.zz.block(offset, places_[other][codes_[other][row]].offset, z_[f].size(), z_[other].size())
            .noalias() += z_[f] * z_[other].transpose();
      }
    }
  }

  const ModelFrame& frame_;
  const Sample& sample_;
  MixedSums& sums_;
  std::vector<std::vector<uint32_t>> codes_;
  std::vector<std::vector<Place>> places_;
  std::vector<Vector> z_;
  Matrix xyz_;
};

}  // namespace

Matrix MixedSums::Factor::lambda(const Vector& theta) const {
  Matrix factor = Matrix::Zero(size, size);
  Index next = first_parameter;
  for (const auto& [row, column] : parameters) factor(row, column) = theta[next++];
  return factor;
}

MixedSums::MixedSums(const ModelFrame& frame, const Sample& sample)
    : rows(static_cast<double>(sample.rows.size())) {
  SumsBuilder(frame, sample, *this).build();
}

}  // namespace biasgrid::detail
