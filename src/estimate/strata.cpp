#include "estimate/strata.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "measure/call_table.hpp"

namespace biasgrid {
namespace {

/// The most calls whose text a rank holds, unless one stratum has more.
constexpr uint64_t most_calls_at_once = 100'000;

void shuffle_by_key(const Job& job, std::span<Call> calls) {
  std::vector<std::pair<uint64_t, uint32_t>> keys;
  Cell cell;
  for (const Call call : calls) {
    job.grid().decode(call.cell, cell);
    keys.emplace_back(mix(job.prompt_key(cell), cell.sample), call.cell);
  }
  std::ranges::sort(keys);
  for (size_t i = 0; i < calls.size(); ++i) calls[i].cell = keys[i].second;
}

}  // namespace

Tables over_strata(const StoredRun& run, const std::vector<RowGroup>& groups, const Steps& steps,
                   bool with_text, const std::function<Tables(const Stratum&)>& analyze) {
  // A block holds answers of all strata, so a piece that reads text takes many strata: a model has as few
  // parts as keep all ranks busy and the memory bounded. No stratum's result depends on the others in its
  // piece.
  const Job& job = run.job;
  const size_t ranks = run.parallel.size();
  const size_t parts_for_text =
      ranks / std::gcd(ranks, job.models.size()) * (((job.grid().cells() - 1) / most_calls_at_once) + 1);
  const size_t parts = with_text ? std::min(parts_for_text, groups.size()) : groups.size();

  std::vector<size_t> sizes;
  const auto calls_of = [&](size_t piece) {
    std::vector<Call> calls;
    sizes.clear();
    for (size_t group = piece % parts; group < groups.size(); group += parts) {
      const size_t before = calls.size();
      for (const uint32_t cell : groups[group].rows) {
        const Call call{narrow<uint32_t>(piece / parts), cell};
        if (is_stored(run, steps, call)) calls.push_back(call);
      }
      sizes.push_back(calls.size() - before);
      if (with_text) shuffle_by_key(job, std::span(calls).subspan(before));
    }
    return calls;
  };
  const auto visit = [&](size_t piece, const Sheet& sheet) {
    std::vector<Tables> results;
    size_t first = 0;
    for (const size_t size : sizes) {
      Stratum stratum{piece / parts, std::span(sheet.calls).subspan(first, size)};
      for (size_t i = 0; i < size && with_text; ++i)
        stratum.cells.push_back(job.grid().cell(stratum.calls[i].cell));
      for (const auto& of_step : sheet.answers)
        stratum.answers.push_back(of_step.empty() ? std::span<const Answer>()
                                                  : std::span(of_step).subspan(first, size));
      results.push_back(size > 0 ? analyze(stratum) : Tables());
      first += size;
    }
    return results;
  };
  auto pieces = over_journal(run, job.models.size() * parts, with_text ? steps : Steps(), calls_of, visit);

  Tables tables;
  run.parallel.on_root([&] {
    for (size_t model = 0; model < job.models.size(); ++model) {
      for (size_t group = 0; group < groups.size(); ++group) {
        append_tables(tables, Row{{"model", job.models[model].name}} + groups[group].key,
                      std::exchange(pieces[(model * parts) + (group % parts)][group / parts], {}));
      }
    }
  });
  return tables;
}

std::vector<RowGroup> group_cells(const Job& job, const std::vector<ShownVariable>& variables) {
  const Table keys = grid_table(job, variables);
  Rows cells(job.grid().cells());
  std::iota(cells.begin(), cells.end(), 0);
  return group_rows(keys, std::move(cells), keys.column_names());
}

}  // namespace biasgrid
