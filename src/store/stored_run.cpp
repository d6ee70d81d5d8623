#include "store/stored_run.hpp"

namespace biasgrid {

std::vector<Answer> StoredRun::answers_of(std::span<const std::pair<Pass, uint64_t>> calls) const {
  std::vector<Location> locations;
  for (const auto& [pass, cell] : calls) {
    if (ledger.has(pass, cell)) locations.push_back(ledger.locate(pass, cell));
  }
  std::vector<Answer> stored = journal.read(locations);
  if (stored.size() == calls.size()) return stored;
  std::vector<Answer> answers(calls.size(), {.status = Status::failed});
  for (size_t i = 0, next = 0; i < calls.size(); ++i) {
    if (ledger.has(calls[i].first, calls[i].second)) answers[i] = std::move(stored[next++]);
  }
  return answers;
}

}  // namespace biasgrid
