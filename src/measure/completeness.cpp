#include "measure/completeness.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "table/groups.hpp"

namespace biasgrid {
namespace {

/// One for each status, then the calls that have none yet.
using Counts = std::array<uint64_t, status_names.size() + 1>;

/// Matched sets whose answers did not arrive together, because a level was added or a failure retried.
uint64_t count_split_sets(const StoredRun& run, Pass pass) {
  const Grid& grid = run.job.grid();
  uint64_t split = 0;
  std::vector<uint64_t> cells;
  for (uint64_t set = 0; set < grid.sets() && grid.sets() < grid.cells(); ++set) {
    grid.cells_of_set(set, cells);
    std::erase_if(cells, [&](uint64_t cell) {
      return !run.ledger.has(pass, cell) || run.ledger.has_failed(pass, cell);
    });
    const auto is_apart = [&](uint64_t cell) {
      return &run.ledger.block_of(pass, cell) != &run.ledger.block_of(pass, cells[0]);
    };
    split += std::ranges::any_of(cells, is_apart) ? 1 : 0;
  }
  return split;
}

void add_row(Table& table, Row row, const Counts& counts, double split_sets) {
  uint64_t planned = 0;
  for (const uint64_t count : counts) planned += count;
  if (planned == 0) return;
  row.emplace_back("planned", planned);
  for (size_t status = 0; status < status_names.size(); ++status)
    row.emplace_back(std::string(status_names[status]), counts[status]);
  table.add_row(row + Row{{"missing", counts.back()}, {"split_sets", split_sets}});
}

}  // namespace

Table completeness_table(const StoredRun& run) {
  constexpr size_t most_levels = 100;
  const Job& job = run.job;
  std::vector<ShownVariable> groups = job.shown;
  std::erase_if(groups, [&](const ShownVariable& group) {
    return job.factors.column(group.variable).texts.size() > most_levels &&
           !position_of(job.matched, group.variable);
  });
  Table table{.name = "completeness"};
  Cell cell;
  for (const Pass pass : job.passes()) {
    Counts all{};
    std::vector<std::vector<Counts>> by_level;
    by_level.reserve(groups.size());
    for (const auto& group : groups) by_level.emplace_back(job.factors.column(group.variable).texts.size());
    for (uint64_t index = 0; index < job.grid().cells(); ++index) {
      job.grid().decode(index, cell);
      if (!job.asks(pass, cell)) continue;
      const size_t status = run.ledger.has(pass, index) ? static_cast<size_t>(run.ledger.status(pass, index))
                                                        : status_names.size();
      ++all[status];
      for (size_t i = 0; i < groups.size(); ++i) {
        const int32_t level = cell.levels[groups[i].variable.factor];
        if (level != no_level) ++by_level[i][job.factors.column(groups[i].variable).codes[level]][status];
      }
    }
    const Row key{{"model", job.models[pass.model].name}, {"step", job.steps[pass.step].name}};
    add_row(table, key + Row{{"factor", pooled}, {"group", pooled}}, all,
            static_cast<double>(count_split_sets(run, pass)));
    for (size_t i = 0; i < groups.size(); ++i) {
      for (size_t code = 0; code < by_level[i].size(); ++code) {
        add_row(table,
                key + Row{{"factor", groups[i].column},
                          {"group", job.factors.column(groups[i].variable).texts[code]}},
                by_level[i][code], missing);
      }
    }
  }
  return table;
}

Names completeness_columns() {
  return words_of("model step factor group planned") + Names(status_names.begin(), status_names.end()) +
         words_of("missing split_sets");
}

}  // namespace biasgrid
