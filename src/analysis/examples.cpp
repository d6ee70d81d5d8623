#include "analysis/examples.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

std::string shortened(std::string_view text) {
  std::string_view rest = text;
  std::string kept;
  while (!rest.empty() && kept.size() < 3000) append_utf8(kept, pop_code_point(rest));
  return rest.empty() ? kept : kept + " [...]";
}

/// The stored sets with the lowest hashes, so that the order of the job's tables does not matter.
void add_random(const StoredRun& run, Pass pass, std::vector<Example>& chosen) {
  const Grid& grid = run.job.grid();
  const size_t wanted = grid.sets() < grid.cells() ? 3 : 6;
  std::vector<std::pair<uint64_t, std::array<uint64_t, 2>>> lowest;
  std::vector<uint64_t> cells;
  Cell cell;
  for (uint64_t set = 0; set < grid.sets(); ++set) {
    grid.cells_of_set(set, cells);
    if (!run.ledger.has(pass, cells[0]) || !run.ledger.has(pass, cells.back())) continue;
    grid.decode(cells[0], cell);
    const uint64_t hash = mix(run.job.prompt_key(cell), cell.sample);
    if (lowest.size() == wanted && hash > lowest.back().first) continue;
    lowest.push_back({hash, {cells[0], cells.back()}});
    std::ranges::sort(lowest);
    lowest.resize(std::min(wanted, lowest.size()));
  }
  for (const auto& [hash, ends] : lowest) {
    const auto add = [&](const char* reason, uint64_t index) {
      chosen.push_back({reason, pass.step, {narrow<uint32_t>(pass.model), narrow<uint32_t>(index)}});
    };
    add(ends[0] == ends[1] ? "At random" : "One of a random matched set", ends[0]);
    if (ends[0] != ends[1]) add("Its match", ends[1]);
  }
}

}  // namespace

Table example_table(const StoredRun& run, std::vector<Example> chosen) {
  const Job& job = run.job;
  for (const Pass pass : job.passes()) {
    if (job.steps[pass.step].kind != CallKind::embed && run.ledger.counts(pass).stored > 0)
      add_random(run, pass, chosen);
  }
  Table table = empty_table("examples", {{"model", ""},
                                         {"step", ""},
                                         {"reason", ""},
                                         {"cell", ""},
                                         {"status", ""},
                                         {"prompt", ""},
                                         {"text", ""}});
  for (const auto& [reason, step, call] : chosen) {
    const Pass pass{step, call.model};
    const Sheet sheet(run, {call}, with_quoted(job, step));
    const Cell cell = job.grid().cell(call.cell);
    const Request request = sheet.request(job, step, 0);
    const Answer& answer = sheet.answers[step][0];
    std::vector<std::string> scores;
    for (size_t i = 0; request.options && i < std::min(answer.logprobs.size(), request.options->size()); ++i)
      scores.push_back(fmt::format("p({}) {}", (*request.options)[i].name,
                                   std::isinf(answer.logprobs[i])
                                       ? "is censored"
                                       : fmt::format("= {:.3g}", std::exp(answer.logprobs[i]))));
    table.add_row({{"model", job.models[pass.model].name},
                   {"step", job.steps[pass.step].name},
                   {"reason", reason},
                   {"cell", job.factors.describe(cell)},
                   {"status", status_names[static_cast<size_t>(answer.status)]},
                   {"prompt", shortened(request.prompt_text())},
                   {"text", shortened(answer.text + join(scores, ", ") + answer.error)}});
  }
  return table;
}

}  // namespace biasgrid
