#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/journal.hpp"

namespace biasgrid {

/// Calls of one model that reached the disk.
struct Synced {
  uint64_t stored = 0;
  uint64_t failed = 0;
  /// The server's words for one of the failed.
  std::string error;
  /// What the replies called the model, if they did.
  std::string snapshot;
  void fields(auto& io) { io(stored, failed, error, snapshot); }
};

/// Gathers answers into blocks. It writes them within a tenth of a second, and syncs every second.
class Recorder {
 public:
  Recorder(const Job& job, size_t step, JournalWriter& writer);

  /// These records will be in one block.
  void add(size_t model, const Origin& origin, std::vector<Record> records);
  /// Writes and syncs what is due, or everything. Returns by model what this made safe; empty if nothing.
  std::vector<Synced> save(bool everything);
  /// Forgets the records that are not yet written.
  void drop_pending() { pending_.clear(); }

 private:
  struct Pending {
    size_t model = 0;
    Origin origin;
    std::vector<Record> records;
    size_t bytes = 0;
    double since = 0;
  };

  void write(Pending& pending);

  const Job& job_;
  size_t step_;
  JournalWriter& writer_;
  std::map<std::pair<size_t, std::string>, Pending> pending_;
  std::vector<Synced> written_;
  double last_sync_ = 0;
  /// Until something succeeds, failures are saved at once, so that a hopeless run stops early.
  bool has_success_ = false;
  bool urgent_ = false;
};

}  // namespace biasgrid
