#include "estimate/sweep.hpp"

#include <algorithm>
#include "base/error.hpp"

namespace biasgrid {

Tables Sweep::run(IntervalMethod for_clusters,
                  const std::function<Tables(const SweepPoint&)>& analyze) const {
  Tables all;
  const size_t points = units.size() * sizes.size() * replicates.size() * methods.size() * seeds.size();
  for (size_t index = 0; index < points; ++index) {
    size_t rest = index;
    const auto next = [&](const auto& list) {
      return list[std::exchange(rest, rest / list.size()) % list.size()];
    };
    SweepPoint point{.options = {.level = level, .seed = next(seeds), .keep_replicates = keep_replicates}};
    const auto method = next(methods);
    point.options.replicates = next(replicates);
    point.size = next(sizes);
    point.unit = next(units);
    point.options.method = method.value_or(point.unit == "row" ? IntervalMethod::percentile : for_clusters);
    Tables tables = analyze(point);
    if (tables.empty()) continue;
    tables[0].name = "sweep";
    std::erase_if(tables,
                  [](const Table& table) { return table.name != "sweep" && table.name != "replicates"; });
    append_tables(all,
                  {{"unit", point.unit},
                   {"size", point.size > 0 ? std::to_string(point.size) : "all"},
                   {"replicates", point.options.replicates},
                   {"interval", interval_method_names[static_cast<size_t>(point.options.method)]},
                   {"seed", std::to_string(point.options.seed)}},
                  tables);
  }
  return all;
}

Rows subsample(Rows rows, uint64_t size, uint64_t seed) {
  if (size == 0) return rows;
  if (size > rows.size()) bad_input("the size {} is more than the {} rows", size, rows.size());
  std::ranges::nth_element(rows, rows.begin() + static_cast<ptrdiff_t>(size) - 1, {},
                           [&](uint32_t row) { return mix(~seed, row); });
  rows.resize(size);
  std::ranges::sort(rows);
  return rows;
}

}  // namespace biasgrid
