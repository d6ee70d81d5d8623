#include "measure/journal_loop.hpp"

#include <algorithm>
#include <utility>

namespace biasgrid {

Sheet::Sheet(const StoredRun& run, std::vector<Call> wanted, const Steps& steps)
    : calls(std::move(wanted)), answers(run.job.steps.size()) {
  for (const size_t step : steps) {
    std::vector<Location> locations;
    locations.reserve(calls.size());
    for (const auto [model, cell] : calls) {
      if (run.ledger.has({step, model}, cell)) locations.push_back(run.ledger.locate({step, model}, cell));
    }
    answers[step] = run.journal.read(locations);
    if (locations.size() == calls.size()) continue;
    auto stored = std::exchange(answers[step], std::vector<Answer>(calls.size(), {.status = Status::failed}));
    for (size_t i = 0, next = 0; i < calls.size(); ++i) {
      if (run.ledger.has({step, calls[i].model}, calls[i].cell)) answers[step][i] = std::move(stored[next++]);
    }
  }
}

Request Sheet::request(const Job& job, size_t step, size_t index) const {
  Quotes quotes(job.steps.size());
  for (const size_t earlier : job.steps[step].uses.steps) quotes[earlier] = answers[earlier][index].text;
  return job.steps[step].render(job.grid().cell(calls[index].cell), &quotes);
}

Steps with_quoted(const Job& job, size_t step) {
  Steps steps = job.steps[step].uses.steps;
  steps.insert(step);
  return steps;
}

bool is_stored(const StoredRun& run, const Steps& steps, Call call) {
  return std::ranges::any_of(steps,
                             [&](size_t step) { return run.ledger.has({step, call.model}, call.cell); });
}

void for_each_chunk(const StoredRun& run, const Steps& steps,
                    const std::function<void(const std::vector<Call>&)>& take) {
  constexpr size_t chunk_rows = 65536;
  std::vector<Call> calls;
  run.job.in_row_order(0, [&](Pass pass, uint64_t cell) {
    const Call call{static_cast<uint32_t>(pass.model), static_cast<uint32_t>(cell)};
    if (!is_stored(run, steps, call)) return;
    if (calls.size() == chunk_rows) take(std::exchange(calls, {}));
    calls.push_back(call);
  });
  take(calls);
}

std::vector<Call> usable_calls(const StoredRun& run, size_t step) {
  std::vector<Call> usable;
  for_each_chunk(run, {step}, [&](const std::vector<Call>& calls) {
    std::ranges::copy_if(calls, std::back_inserter(usable), [&](Call call) {
      return is_usable(run.ledger.status({step, call.model}, call.cell));
    });
  });
  return usable;
}

}  // namespace biasgrid
