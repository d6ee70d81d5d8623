#pragma once

#include <cstdint>
#include <string>

namespace biasgrid {

/// Progress on standard error: a bar on a terminal, and a plain line now and then in a log.
class Progress {
 public:
  Progress(std::string label, uint64_t done, uint64_t total);
  /// Cheap enough to call in a loop.
  void update(uint64_t done, uint64_t failed);
  void finish();

 private:
  [[nodiscard]] std::string figures() const;

  std::string label_;
  uint64_t first_;
  uint64_t done_;
  uint64_t total_;
  uint64_t failed_ = 0;
  double started_;
  double next_shown_;
  bool as_bar_;
};

}  // namespace biasgrid
