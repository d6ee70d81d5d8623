#pragma once

#include <vector>

#include "store/ledger.hpp"

namespace biasgrid {

/// The missing calls of a range of matched sets, for one model. It holds no text.
struct Lease {
  size_t model = 0;
  std::vector<uint64_t> cells;
  /// How many of `cells` each set has.
  std::vector<uint32_t> set_sizes;
  /// For each cell in turn, where the answers of the steps that it quotes are.
  std::vector<Location> quoted;
  /// This model has no more.
  bool last = false;

  void add_set(const Job& job, const Ledger& ledger, Pass pass, std::span<const uint64_t> set);
  void fields(auto& io) { io(model, cells, set_sizes, quoted, last); }
};

/// Renders a lease's calls, set by set. A call whose quoted answer is not usable goes to `fail` instead.
void render_lease(const Job& job, size_t step, const Journal& journal, const Lease& lease,
                  const std::function<void(uint64_t cell, bool starts_set, Request)>& take,
                  const std::function<void(Record)>& fail);

/// Which calls a command makes.
struct Selection {
  bool retry_failed = false;
  /// Of the matched sets, from the start of their order. Below 1 for a pilot.
  double share = 1;
};

/// Cuts the missing calls of one pass into leases. Sets come in a seeded order that spreads over the
/// design, so a run that stops early is a fair sample.
class LeaseCutter {
 public:
  LeaseCutter(const Job& job, const Ledger& ledger, Pass pass, const Selection& selection);

  /// At most this many calls are not yet leased.
  [[nodiscard]] uint64_t remaining() const { return remaining_; }
  /// Whole sets, until there are `calls` calls.
  Lease next(uint64_t calls);

 private:
  [[nodiscard]] bool is_due(uint64_t cell);

  const Job& job_;
  const Ledger& ledger_;
  Pass pass_;
  bool retry_failed_;
  bool asks_all_;
  uint64_t sets_;
  uint64_t remaining_;
  uint64_t position_ = 0;
  Cell decoded_;
};

/// Calls of a pass that a run would make.
uint64_t calls_due(const Job& job, const Ledger& ledger, Pass pass, const Selection& selection);

}  // namespace biasgrid
