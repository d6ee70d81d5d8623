#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "store/ledger.hpp"

namespace biasgrid {

/// What a reduction reads. Every rank has the same, with all steps located.
struct StoredRun {
  const Job& job;
  const Journal& journal;
  const Ledger& ledger;
  Parallel& parallel;

  /// The answers of these calls, in order. A call that is not stored gives a failed one.
  [[nodiscard]] std::vector<Answer> answers_of(std::span<const std::pair<Pass, uint64_t>> calls) const;

  /// Collective: `measure(batch, pass, records)` sees every answer of a step once, a block at a time, and
  /// adds what it finds to `batch`. The root gets the batches. They follow the journal's order, which varies.
  template <typename Batch, typename Measure>
  [[nodiscard]] std::vector<Batch> measure_answers(size_t step, const Measure& measure) const {
    constexpr size_t blocks_per_task = 32;
    std::vector<const Ledger::Block*> blocks;
    for (const auto& block : ledger.blocks()) {
      if (block.pass.step == step) blocks.push_back(&block);
    }
    return parallel.share_out((blocks.size() + blocks_per_task - 1) / blocks_per_task, [&](size_t task) {
      Batch batch{};
      for (size_t i = task * blocks_per_task; i < std::min(blocks.size(), (task + 1) * blocks_per_task);
           ++i) {
        measure(batch, blocks[i]->pass, ledger.read(job, journal, *blocks[i]));
      }
      return batch;
    });
  }
};

}  // namespace biasgrid
