#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/hash_index.hpp"
#include "design/factor.hpp"

namespace biasgrid {

/// Every cell of a job, computed from its number.
///
/// Factors that depend on one another (nested, conditional, or setting the samples) form a component, whose
/// valid combinations are listed. The grid is the product of the components, in mixed radix.
class Grid {
 public:
  static constexpr uint64_t most_cells = 2'000'000'000;

  struct Samples {
    /// The factors that the count depends on.
    std::vector<size_t> factors;
    std::function<uint32_t(const Cell&)> count;
  };

  /// A factor that depends on a matched one varies inside a matched set too.
  Grid(const Factors& factors, const std::vector<size_t>& matched, const Samples& samples);

  [[nodiscard]] uint64_t cells() const { return cells_; }
  [[nodiscard]] uint64_t sets() const { return sets_; }
  [[nodiscard]] bool varies_in_set(size_t factor) const { return inner_[factor]; }

  void decode(uint64_t index, Cell& cell) const;
  [[nodiscard]] Cell cell(uint64_t index) const;
  /// The numbers of a matched set's cells, ascending.
  void cells_of_set(uint64_t set, std::vector<uint64_t>& cells) const;
  /// `id_codes` has, for each factor, the code of an id in `Factor::ids()` or `no_level`.
  [[nodiscard]] std::optional<uint64_t> find(std::span<const int32_t> id_codes, uint32_t sample) const;
  /// The number of cells that meet the conditions, without visiting them.
  [[nodiscard]] uint64_t count(const Conditions& conditions) const;

 private:
  struct Component {
    /// Parents first, and those that vary inside a set last.
    std::vector<size_t> factors;
    /// A row a combination: one level for each of `factors`.
    std::vector<int32_t> rows;
    /// Cumulative over rows. Only the component with the samples has more than one cell a row.
    std::vector<uint64_t> first_cell{0};
    /// Runs of rows that differ only inside a set: where each begins, and the cumulative sets.
    std::vector<size_t> first_row;
    std::vector<uint64_t> first_set{0};
    /// For each row, the hash of its id codes.
    std::vector<uint64_t> keys;
    HashIndex index;
    bool has_samples = false;

    [[nodiscard]] size_t row_count() const { return first_cell.size() - 1; }
    void write_levels(size_t row, Cell& cell) const;
  };

  class Builder;

  size_t factor_count_;
  std::vector<bool> inner_;
  std::vector<Component> components_;
  uint64_t cells_ = 1;
  uint64_t sets_ = 1;
};

}  // namespace biasgrid
