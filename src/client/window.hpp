#pragma once

#include <cstddef>

namespace biasgrid {

/// How many calls one rank may have in flight at one endpoint.
///
/// It doubles with each round trip up to `sure`, and on to `most` while replies take less than three times
/// their best time. Overload cuts it by a quarter, after which it grows by one for each 60 answers, so that
/// probing costs about 2% of the calls.
class Window {
 public:
  Window(size_t first, size_t sure, size_t most);

  [[nodiscard]] size_t size() const { return static_cast<size_t>(size_); }
  [[nodiscard]] bool was_cut() const { return was_cut_; }
  /// The running mean of the replies' times; 0 before the first.
  [[nodiscard]] double latency() const { return latency_; }

  /// `in_flight` includes these calls.
  void answered(size_t calls, size_t in_flight, double seconds);
  void cut(size_t in_flight);

 private:
  double size_;
  double sure_;
  double most_;
  bool was_cut_ = false;
  double latency_ = 0;
  double best_latency_ = 0;
};

}  // namespace biasgrid
