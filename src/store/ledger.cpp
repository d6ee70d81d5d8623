#include "store/ledger.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace biasgrid {

Ledger::Ledger(const Job& job, const Journal& journal, const std::set<size_t>& located)
    : models_(job.models.size()), pages_(job.passes().size()), steps_(job.steps.size()) {
  std::set<size_t> quoted;
  for (const auto& step : job.steps) quoted.insert(step.uses.steps.begin(), step.uses.steps.end());
  const auto files = journal.files();
  // A step that quotes another can be judged only when that one is known, which takes a scan for each step.
  for (size_t round = 0; round < (quoted.empty() ? 1 : job.steps.size()); ++round) {
    for (const JournalFile file : files) {
      const fs::path path = journal.path_of(file);
      const auto visit = [&](uint64_t offset, const Frame& frame) {
        const BlockIndex index = decode_index(job, frame);
        if (!index.pass || (!quoted.empty() && index.pass->step != round)) return;
        const size_t step = index.pass->step;
        if (file.attempt <=
            job.settings.section("discarded").integer_or(job.steps[step].name, 0, 0, UINT32_MAX))
          return;
        add(job, index, {file, offset, *index.pass}, located.contains(step) || quoted.contains(step));
      };
      for (const Damage& part : scan_frames(path, visit)) {
        if (round > 0) break;
        damage_.push_back(fmt::format("{}: bytes {} to {} are {}; the answers there count as missing",
                                      path.string(), part.begin, part.end,
                                      part.torn ? "an unfinished block" : "damaged"));
      }
    }
  }
}

std::set<size_t> Ledger::all_steps(const Job& job) {
  std::set<size_t> steps;
  for (size_t step = 0; step < job.steps.size(); ++step) steps.insert(step);
  return steps;
}

void Ledger::add(const Job& job, const BlockIndex& index, Block block, bool located) {
  Page& target = pages_[job.number_of(block.pass)];
  target.bits.resize((job.grid().cells() + 3) / 4);
  if (!position_of(target.origins, index.origin)) target.origins.push_back(index.origin);
  if (located) {
    target.records.resize(job.grid().cells());
    block.origin = narrow<uint32_t>(*position_of(target.origins, index.origin));
    auto& [blocks, statuses] = steps_[block.pass.step];
    statuses.insert(statuses.end(), index.statuses.begin(), index.statuses.end());
    block.first_record = narrow<uint32_t>(statuses.size()) - narrow<uint32_t>(index.statuses.size());
    blocks.push_back(block);
  }
  for (uint32_t record = 0; record < index.cells.size(); ++record) {
    if (!index.cells[record]) continue;
    const uint64_t cell = *index.cells[record];
    const auto is_as_quoted = [&](size_t step) {
      return has({step, block.pass.model}, cell) &&
             block_of({step, block.pass.model}, cell).file.attempt <= block.file.attempt;
    };
    if (!std::ranges::all_of(job.steps[block.pass.step].uses.steps, is_as_quoted)) continue;
    const bool failed = index.statuses[record] == Status::failed;
    unsigned flips = failed_bit;
    if (!has(block.pass, cell)) {
      flips = stored_bit | (failed ? failed_bit : 0);
      ++target.counts.stored;
      target.counts.failed += failed ? 1 : 0;
    } else if (has_failed(block.pass, cell) && !failed) {
      --target.counts.failed;
    } else {
      target.counts.repeated += failed ? 0 : 1;
      continue;
    }
    target.bits[cell / 4] ^= static_cast<uint8_t>(flips << (cell % 4 * 2));
    if (located) target.records[cell] = block.first_record + record;
  }
}

Ledger::Counts Ledger::total() const {
  Counts sum;
  for (const auto& each : pages_) {
    sum.stored += each.counts.stored;
    sum.failed += each.counts.failed;
    sum.repeated += each.counts.repeated;
  }
  return sum;
}

bool Ledger::simulated() const {
  return std::ranges::any_of(
      pages_, [](const Page& each) { return std::ranges::any_of(each.origins, &Origin::simulated); });
}

const Ledger::Block& Ledger::block_of(Pass pass, uint64_t cell) const {
  return *(std::ranges::upper_bound(blocks(pass.step), page(pass).records[cell], {}, &Block::first_record) -
           1);
}

Location Ledger::locate(Pass pass, uint64_t cell) const {
  const Block& block = block_of(pass, cell);
  return {block.file, block.offset, page(pass).records[cell] - block.first_record};
}

bool Ledger::has_censored() const {
  return std::ranges::any_of(steps_, [](const Records& step) {
    return std::ranges::find(step.statuses, Status::censored) != step.statuses.end();
  });
}

std::vector<uint32_t> Ledger::cells_by_record(size_t step) const {
  std::vector<uint32_t> cells(steps_[step].statuses.size(), uncounted);
  for (Pass pass{step, 0}; pass.model < models_; ++pass.model) {
    for (uint32_t cell = 0; cell < page(pass).records.size(); ++cell) {
      if (has(pass, cell)) cells[record_of(pass, cell)] = cell;
    }
  }
  return cells;
}

}  // namespace biasgrid
