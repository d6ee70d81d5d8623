#pragma once

#include <functional>
#include <set>
#include <vector>

#include <algorithm>
#include "store/journal.hpp"

namespace biasgrid {

/// Which calls of a job the journal answers: two bits a call, and five bytes more for located steps.
///
/// Of several records for one call the first counts, in the order of `Journal::files`, except that any
/// answer replaces a failure. A record does not count if an answer that it quoted is lost or was made again
/// since, or if the job lists its step as `discarded` up to its attempt.
class Ledger {
 public:
  struct Block {
    JournalFile file;
    uint64_t offset = 0;
    Pass pass;
    uint32_t origin = 0;
    /// Its first record's number among those of its step.
    uint32_t first_record = 0;
  };

  struct Counts {
    /// Includes the failed.
    uint64_t stored = 0;
    uint64_t failed = 0;
    /// Answers to calls that had one already, which do not count.
    uint64_t repeated = 0;
  };

  Ledger() = default;
  /// Reads the whole journal. The answers of `located` steps, and of quoted ones, can then be found.
  Ledger(const Job& job, const Journal& journal, const std::set<size_t>& located = {});
  static std::set<size_t> all_steps(const Job& job);

  [[nodiscard]] bool has(Pass pass, uint64_t cell) const { return (bits(pass, cell) & stored_bit) != 0; }
  [[nodiscard]] bool has_failed(Pass pass, uint64_t cell) const {
    return (bits(pass, cell) & failed_bit) != 0;
  }
  [[nodiscard]] Counts counts(Pass pass) const { return page(pass).counts; }
  [[nodiscard]] Counts total() const;
  [[nodiscard]] const std::vector<Origin>& origins(Pass pass) const { return page(pass).origins; }
  [[nodiscard]] bool simulated() const;
  /// What could not be read, in words.
  [[nodiscard]] const std::vector<std::string>& damage() const { return damage_; }

  // These are for stored calls of located steps.
  [[nodiscard]] Status status(Pass pass, uint64_t cell) const {
    return steps_[pass.step].statuses[record_of(pass, cell)];
  }
  [[nodiscard]] const Block& block_of(Pass pass, uint64_t cell) const;
  [[nodiscard]] Location locate(Pass pass, uint64_t cell) const;
  /// The number of the call's record among those of its step, which follow the journal's order.
  [[nodiscard]] uint32_t record_of(Pass pass, uint64_t cell) const { return page(pass).records[cell]; }

  // These are for located steps.
  [[nodiscard]] bool has_censored() const;
  [[nodiscard]] const std::vector<Block>& blocks(size_t step) const { return steps_[step].blocks; }
  /// For each record of a step, its cell, or `uncounted`.
  [[nodiscard]] std::vector<uint32_t> cells_by_record(size_t step) const;
  static constexpr uint32_t uncounted = UINT32_MAX;

  void fields(auto& io) { io(models_, pages_, steps_); }

 private:
  static constexpr unsigned stored_bit = 1;
  static constexpr unsigned failed_bit = 2;

  struct Page {
    Counts counts;
    std::vector<uint8_t> bits;
    std::vector<uint32_t> records;
    std::vector<Origin> origins;
    void fields(auto& io) { io(counts, bits, records, origins); }
  };

  struct Records {
    std::vector<Block> blocks;
    std::vector<Status> statuses;
    void fields(auto& io) { io(blocks, statuses); }
  };

  [[nodiscard]] const Page& page(Pass pass) const { return pages_[(pass.step * models_) + pass.model]; }
  [[nodiscard]] unsigned bits(Pass pass, uint64_t cell) const {
    const auto& all = page(pass).bits;
    return all.empty() ? 0 : all[cell / 4] >> (cell % 4 * 2);
  }
  void add(const Job& job, const BlockIndex& index, Block block, bool located);

  size_t models_ = 0;
  std::vector<Page> pages_;
  std::vector<Records> steps_;
  std::vector<std::string> damage_;
};

}  // namespace biasgrid
