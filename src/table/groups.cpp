#include "table/groups.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

Levels::Levels(const Column& column, std::span<const uint32_t> rows, bool every_text) : column_(&column) {
  if (column.type != Column::Type::text) {
    std::set<double> distinct;
    for (const uint32_t row : rows) distinct.insert(column.numbers[row]);
    numbers_.assign(distinct.begin(), distinct.end());
    for (const double number : numbers_) names_.push_back(format_number(number));
    return;
  }
  places_.resize(column.texts.size(), every_text ? 1 : 0);
  std::vector<uint32_t> used(every_text ? places_.size() : 0);
  std::iota(used.begin(), used.end(), 0);
  for (const uint32_t row : rows) {
    if (std::exchange(places_[column.codes[row]], 1) == 0) used.push_back(column.codes[row]);
  }
  std::ranges::sort(used, {}, [&](uint32_t code) -> const std::string& { return column.texts[code]; });
  for (const uint32_t code : used) {
    places_[code] = narrow<uint32_t>(names_.size());
    names_.push_back(column.texts[code]);
  }
}

uint32_t Levels::of(size_t row) const {
  if (column_->type == Column::Type::text) return places_[column_->codes[row]];
  return static_cast<uint32_t>(std::ranges::lower_bound(numbers_, column_->numbers[row]) - numbers_.begin());
}

std::string RowGroup::prefix() const {
  Names parts;
  for (size_t i = 0; i < key.size(); ++i) parts.push_back(key[i].name + "=" + excerpt(value(i)));
  return parts.empty() ? "" : join(parts, ", ") + ": ";
}

std::vector<RowGroup> group_rows(const Table& table, Rows rows, const Names& columns,
                                 const Pooling& pooling) {
  std::vector<Levels> levels;
  levels.reserve(columns.size());
  for (const auto& name : columns) levels.emplace_back(table[name], rows, pooling.keeps_empty);
  std::vector<RowGroup> groups;
  groups.push_back({{}, std::move(rows)});
  for (size_t i = 0; i < columns.size(); ++i) {
    const Names& values = levels[i].names();
    const bool pools = position_of(pooling.columns, columns[i]).has_value();
    if (pools && position_of(values, pooled))
      bad_input("{} cannot be pooled, since it has a level '{}'", columns[i], pooled);
    std::vector<RowGroup> finer;
    std::vector<Rows> by_level(values.size());
    for (auto& group : groups) {
      std::vector<uint32_t> present(pooling.keeps_empty ? values.size() : 0);
      std::iota(present.begin(), present.end(), 0);
      for (const uint32_t row : group.rows) {
        const uint32_t level = levels[i].of(row);
        if (by_level[level].empty() && !pooling.keeps_empty) present.push_back(level);
        by_level[level].push_back(row);
      }
      std::ranges::sort(present);
      Rows whole = std::move(group.rows);
      if (pools) finer.push_back({group.key + Row{{columns[i], pooled}}, std::move(whole)});
      for (const uint32_t level : present) {
        Rows own = std::exchange(by_level[level], {});
        if (!pools || !values[level].empty())
          finer.push_back({group.key + Row{{columns[i], values[level]}}, std::move(own)});
      }
    }
    groups = std::move(finer);
  }
  return groups;
}

}  // namespace biasgrid
