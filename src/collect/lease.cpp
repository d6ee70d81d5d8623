#include "collect/lease.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace biasgrid {

uint64_t calls_due(const Job& job, const Ledger& ledger, Pass pass, bool retry_failed) {
  const Ledger::Counts counts = ledger.counts(pass);
  return job.calls(pass) - counts.stored + (retry_failed ? counts.failed : 0);
}

LeaseCutter::LeaseCutter(const Job& job, const Ledger& ledger, Pass pass, bool retry_failed)
    : job_(job),
      ledger_(ledger),
      pass_(pass),
      retry_failed_(retry_failed),
      asks_all_(job.calls(pass) == job.grid().cells()),
      remaining_(calls_due(job, ledger, pass, retry_failed)) {}

bool LeaseCutter::is_due(uint64_t cell) {
  if (ledger_.has(pass_, cell) && !(retry_failed_ && ledger_.has_failed(pass_, cell))) return false;
  const auto is_stored = [&](size_t step) { return ledger_.has({step, pass_.model}, cell); };
  if (!std::ranges::all_of(job_.steps[pass_.step].uses.steps, is_stored)) return false;
  if (asks_all_) return true;
  job_.grid().decode(cell, decoded_);
  return job_.asks(pass_, decoded_);
}

Lease LeaseCutter::next(uint64_t calls) {
  const Grid& grid = job_.grid();
  const Shuffle order(grid.sets(), mix(job_.seed));
  Lease lease{.model = pass_.model};
  std::vector<uint64_t> cells;
  for (; position_ < grid.sets() && lease.cells.size() < std::min(calls, remaining_); ++position_) {
    grid.cells_of_set(order[position_], cells);
    std::erase_if(cells, [&](uint64_t cell) { return !is_due(cell); });
    if (cells.empty()) continue;
    lease.set_sizes.push_back(narrow<uint32_t>(cells.size()));
    for (const uint64_t cell : cells) {
      lease.cells.push_back(cell);
      for (const size_t step : job_.steps[pass_.step].uses.steps)
        lease.quoted.push_back(ledger_.locate({step, pass_.model}, cell));
    }
  }
  remaining_ -= lease.cells.size();
  lease.last = position_ == grid.sets() || remaining_ == 0;
  return lease;
}

}  // namespace biasgrid
