#include "collect/lease.hpp"

#include <algorithm>

#include <cmath>
#include "base/random.hpp"

namespace biasgrid {

namespace {

uint64_t sets_in(const Grid& grid, const Selection& selection) {
  return std::min(grid.sets(), static_cast<uint64_t>(
                                   std::ceil((selection.share * static_cast<double>(grid.sets())) - 1e-9)));
}

Shuffle order_of_sets(const Job& job) { return {job.grid().sets(), mix(job.seed)}; }

}  // namespace

void Lease::add_set(const Job& job, const Ledger& ledger, Pass pass, std::span<const uint64_t> set) {
  if (set.empty()) return;
  set_sizes.push_back(narrow<uint32_t>(set.size()));
  for (const uint64_t cell : set) {
    cells.push_back(cell);
    for (const size_t step : job.steps[pass.step].uses.steps)
      quoted.push_back(ledger.locate({step, pass.model}, cell));
  }
}

void render_lease(const Job& job, size_t step, const Journal& journal, const Lease& lease,
                  const std::function<void(uint64_t, bool, Request)>& take,
                  const std::function<void(Record)>& fail) {
  std::vector<Answer> quoted = journal.read(lease.quoted);
  auto answer = quoted.begin();
  auto index = lease.cells.begin();
  Quotes quotes(job.steps.size());
  Cell cell;
  for (const uint32_t size : lease.set_sizes) {
    bool starts_set = true;
    for (const auto end = index + size; index < end; ++index) {
      std::optional<size_t> lacking;
      for (const size_t earlier : job.steps[step].uses.steps) {
        if (!is_usable(answer->status)) lacking = earlier;
        quotes[earlier] = std::move((answer++)->text);
      }
      if (lacking) {
        fail({*index,
              {.status = Status::failed,
               .error = "the step '" + job.steps[*lacking].name + "' has no answer to quote"}});
        continue;
      }
      job.grid().decode(*index, cell);
      take(*index, std::exchange(starts_set, false), job.request(step, cell, &quotes));
    }
  }
}

uint64_t calls_due(const Job& job, const Ledger& ledger, Pass pass, const Selection& selection) {
  const Ledger::Counts counts = ledger.counts(pass);
  if (selection.share == 1)
    return job.calls(pass) - counts.stored + (selection.retry_failed ? counts.failed : 0);
  const Shuffle order = order_of_sets(job);
  uint64_t due = 0;
  std::vector<uint64_t> cells;
  for (uint64_t position = 0; position < sets_in(job.grid(), selection); ++position) {
    job.grid().cells_of_set(order[position], cells);
    for (const uint64_t cell : cells) {
      const bool is_open =
          !ledger.has(pass, cell) || (selection.retry_failed && ledger.has_failed(pass, cell));
      due += is_open && job.asks(pass, job.grid().cell(cell)) ? 1 : 0;
    }
  }
  return due;
}

LeaseCutter::LeaseCutter(const Job& job, const Ledger& ledger, Pass pass, const Selection& selection)
    : job_(job),
      ledger_(ledger),
      pass_(pass),
      retry_failed_(selection.retry_failed),
      asks_all_(job.calls(pass) == job.grid().cells()),
      sets_(sets_in(job.grid(), selection)),
      remaining_(calls_due(job, ledger, pass, selection)) {}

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
  const Shuffle order = order_of_sets(job_);
  Lease lease{.model = pass_.model};
  std::vector<uint64_t> cells;
  for (; position_ < sets_ && lease.cells.size() < std::min(calls, remaining_); ++position_) {
    grid.cells_of_set(order[position_], cells);
    std::erase_if(cells, [&](uint64_t cell) { return !is_due(cell); });
    lease.add_set(job_, ledger_, pass_, cells);
  }
  remaining_ -= lease.cells.size();
  lease.last = position_ == sets_ || remaining_ == 0;
  return lease;
}

}  // namespace biasgrid
