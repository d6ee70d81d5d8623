#pragma once

#include <functional>
#include <set>
#include <vector>

#include "store/stored_run.hpp"

namespace biasgrid {

// The one loop over the journal: ranks ask for pieces, and each reads the answers of its piece's calls.

/// One cell as one model under test met it, in whichever steps.
struct Call {
  uint32_t model = 0;
  uint32_t cell = 0;
};
using Steps = std::set<size_t>;

/// The answers of some calls.
struct Sheet {
  Sheet() = default;
  /// Reads these steps, each block once.
  Sheet(const StoredRun& run, std::vector<Call> wanted, const Steps& steps);

  /// The text that the step's prompt had, for the call at `index`. The steps it quotes must have been read.
  [[nodiscard]] Request request(const Job& job, size_t step, size_t index) const;

  std::vector<Call> calls;
  /// By step, one for each call, or none if the step was not read. A call that is not stored has a failed
  /// one.
  std::vector<std::vector<Answer>> answers;
};

/// A step, and those that its prompt quotes.
Steps with_quoted(const Job& job, size_t step);

/// Collective: `visit(piece, sheet)` for each piece, whose calls `calls_of(piece)` gives. Only one piece's
/// text is in memory on a rank. The root gets the results in order.
template <typename CallsOf, typename Visit>
auto over_journal(const StoredRun& run, size_t pieces, const Steps& steps, const CallsOf& calls_of,
                  const Visit& visit) {
  return run.parallel.share_out(
      pieces, [&](size_t piece) { return visit(piece, Sheet(run, calls_of(piece), steps)); });
}

/// The calls that have an answer in any of the steps, in the order of result rows, some tens of thousands at
/// a time. There is always one chunk.
void for_each_chunk(const StoredRun& run, const Steps& steps,
                    const std::function<void(const std::vector<Call>&)>& take);

/// The calls of a step whose answer is ok or truncated, in the order of result rows.
std::vector<Call> usable_calls(const StoredRun& run, size_t step);

bool is_stored(const StoredRun& run, const Steps& steps, Call call);

}  // namespace biasgrid
