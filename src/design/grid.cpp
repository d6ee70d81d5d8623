#include "design/grid.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "base/strings.hpp"
#include "design/levels.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

constexpr size_t most_combinations = 20'000'000;

std::vector<size_t> parents_first(const Factors& factors) {
  std::vector<size_t> order;
  while (order.size() < factors.size()) {
    const auto placed = [&](size_t factor) { return position_of(order, factor).has_value(); };
    size_t next = 0;
    while (next < factors.size() && (placed(next) || !std::ranges::all_of(factors[next].parents(), placed)))
      ++next;
    if (next == factors.size()) {
      for (next = 0; placed(next);) ++next;
      bad_input("{}: `within` and `when` go round in a circle at the factor {}", factors[next].source,
                factors[next].name);
    }
    order.push_back(next);
  }
  return order;
}

/// Which range of a cumulative list holds `value`.
size_t range_of(const std::vector<uint64_t>& first, uint64_t value) {
  if (first.back() + 1 == first.size()) return value;
  return std::ranges::upper_bound(first, value) - first.begin() - 1;
}

}  // namespace

class Grid::Builder {
 public:
  Builder(const Factors& factors, const std::vector<bool>& inner, const Samples& samples,
          Component& component)
      : factors_(factors), inner_(inner), samples_(samples), component_(component) {
    cell_.levels.assign(factors.size(), no_level);
    for (const size_t index : component.factors) {
      auto& nests = nests_.emplace_back();
      const Factor& factor = factors[index];
      for (size_t level = 0; level < factor.size(); ++level)
        nests[nest_key(factor, level)].push_back(narrow<int32_t>(level));
    }
  }

  void build() {
    visit(0);
    component_.first_row.push_back(component_.row_count());
  }

 private:
  void visit(size_t depth) {
    if (depth == component_.factors.size()) {
      add_row();
      return;
    }
    const size_t index = component_.factors[depth];
    for (const int32_t level : possible_levels(depth)) {
      cell_.levels[index] = level;
      starts_set_ = starts_set_ || !inner_[index];
      visit(depth + 1);
    }
    cell_.levels[index] = no_level;
  }

  const std::vector<int32_t>& possible_levels(size_t depth) {
    static const std::vector<int32_t> absent{no_level};
    const Factor& factor = factors_[component_.factors[depth]];
    if (!all_hold(factor.when, cell_)) return absent;
    std::string key;
    for (const auto& nesting : factor.within) {
      if (cell_.levels[nesting.parent.factor] == no_level) return absent;
      key += loose_name(factors_.value(nesting.parent, cell_)) + '\x1F';
    }
    const auto nest = nests_[depth].find(key);
    if (nest == nests_[depth].end()) {
      bad_input("{}: {} has no level within {}", factor.source, factor.name, factors_.describe(cell_));
    }
    return nest->second;
  }

  void add_row() {
    const size_t row = component_.row_count();
    if (row == most_combinations) {
      bad_input("the factors linked to {} have more than {} combinations",
                factors_[component_.factors[0]].name, with_commas(most_combinations));
    }
    uint64_t key = 0;
    for (const size_t factor : component_.factors) {
      const int32_t level = cell_.levels[factor];
      component_.rows.push_back(level);
      key = mix(key, level == no_level ? 0 : factors_[factor].ids().codes[level] + uint64_t{1});
    }
    component_.keys.push_back(key);
    component_.index.add(key);
    const uint64_t samples = component_.has_samples ? samples_.count(cell_) : 1;
    component_.first_cell.push_back(component_.first_cell.back() + samples);
    if (std::exchange(starts_set_, false)) {
      component_.first_row.push_back(row);
      component_.first_set.push_back(component_.first_set.back() + samples);
    }
  }

  const Factors& factors_;
  const std::vector<bool>& inner_;
  const Samples& samples_;
  Component& component_;
  /// For each factor of the component, its levels by `nest_key`.
  std::vector<std::map<std::string, std::vector<int32_t>>> nests_;
  Cell cell_;
  bool starts_set_ = true;
};

Grid::Grid(const Factors& factors, const std::vector<size_t>& matched, const Samples& samples)
    : factor_count_(factors.size()), inner_(factors.size()) {
  // Each factor is labelled by the first of its component. The samples count as one more factor.
  std::vector<size_t> label(factors.size() + 1);
  std::iota(label.begin(), label.end(), 0);
  const auto unite = [&](size_t a, size_t b) {
    const auto [low, high] = std::minmax({label[a], label[b]});
    std::ranges::replace(label, high, low);
  };
  std::vector<size_t> order = parents_first(factors);
  for (const size_t factor : order) {
    inner_[factor] = position_of(matched, factor).has_value();
    for (const size_t parent : factors[factor].parents()) {
      unite(factor, parent);
      if (inner_[parent]) inner_[factor] = true;
    }
  }
  for (const size_t factor : samples.factors) {
    if (inner_[factor])
      bad_input("samples: cannot depend on {}, which varies inside a matched set", factors[factor].name);
    unite(factors.size(), factor);
  }
  std::ranges::stable_partition(order, [&](size_t factor) { return !inner_[factor]; });
  for (size_t first = 0; first < label.size(); ++first) {
    if (label[first] != first) continue;
    Component& component = components_.emplace_back();
    std::ranges::copy_if(order, std::back_inserter(component.factors),
                         [&](size_t f) { return label[f] == first; });
    component.has_samples = label.back() == first;
    Builder(factors, inner_, samples, component).build();
    if (component.first_cell.back() > most_cells / cells_) {
      bad_input("the grid has more than {} cells, which is the limit", with_commas(most_cells));
    }
    cells_ *= component.first_cell.back();
    sets_ *= component.first_set.back();
  }
}

void Grid::Component::write_levels(size_t row, Cell& cell) const {
  for (size_t i = 0; i < factors.size(); ++i) cell.levels[factors[i]] = rows[(row * factors.size()) + i];
}

void Grid::decode(uint64_t index, Cell& cell) const {
  cell.levels.resize(factor_count_);
  for (const auto& component : std::views::reverse(components_)) {
    const uint64_t digit = index % component.first_cell.back();
    index /= component.first_cell.back();
    const size_t row = range_of(component.first_cell, digit);
    component.write_levels(row, cell);
    if (component.has_samples) cell.sample = static_cast<uint32_t>(digit - component.first_cell[row]);
  }
}

Cell Grid::cell(uint64_t index) const {
  Cell decoded;
  decode(index, decoded);
  return decoded;
}

void Grid::cells_of_set(uint64_t set, std::vector<uint64_t>& cells) const {
  cells.assign(1, 0);
  uint64_t stride = 1;
  for (const auto& component : std::views::reverse(components_)) {
    const uint64_t digit = set % component.first_set.back();
    set /= component.first_set.back();
    const size_t run = range_of(component.first_set, digit);
    const uint64_t sample = digit - component.first_set[run];
    const size_t begin = component.first_row[run];
    const size_t rows = component.first_row[run + 1] - begin;
    const size_t before = cells.size();
    cells.resize(before * rows);
    for (size_t row = rows; row-- > 0;) {
      const uint64_t offset = (component.first_cell[begin + row] + sample) * stride;
      for (size_t i = 0; i < before; ++i) cells[(row * before) + i] = cells[i] + offset;
    }
    stride *= component.first_cell.back();
  }
}

std::optional<uint64_t> Grid::find(std::span<const int32_t> id_codes, uint32_t sample) const {
  uint64_t index = 0;
  for (const auto& component : components_) {
    uint64_t key = 0;
    for (const size_t factor : component.factors)
      key = mix(key, static_cast<uint64_t>(id_codes[factor] + int64_t{1}));
    const auto row = component.index.find(key, [&](uint32_t at) { return component.keys[at] == key; });
    if (!row) return std::nullopt;
    const uint64_t digit = component.first_cell[*row] + (component.has_samples ? sample : 0);
    if (digit >= component.first_cell[*row + 1]) return std::nullopt;
    index = (index * component.first_cell.back()) + digit;
  }
  return index;
}

uint64_t Grid::count(const Conditions& conditions) const {
  uint64_t total = 1;
  Cell cell{.levels = std::vector<int32_t>(factor_count_)};
  for (const auto& component : components_) {
    Conditions own;
    for (const auto& condition : conditions) {
      if (position_of(component.factors, condition.factor)) own.push_back(condition);
    }
    uint64_t cells = 0;
    for (size_t row = 0; row < component.row_count(); ++row) {
      component.write_levels(row, cell);
      if (all_hold(own, cell)) cells += component.first_cell[row + 1] - component.first_cell[row];
    }
    total *= cells;
  }
  return total;
}

}  // namespace biasgrid
