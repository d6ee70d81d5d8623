#include <algorithm>
#include <atomic>
#include <thread>

#include "base/clock.hpp"
#include "base/parallel.hpp"

namespace biasgrid {

// How ranks share out pieces of work. The root keeps the number of the next piece. Another rank asks for it
// by letter, and the root answers from its main thread while a second thread does the root's own pieces.

namespace {

/// A rank whose pieces are shorter than this asks ahead, so that it never waits for an answer. With longer
/// ones it asks when it is free, so that no piece waits behind a busy rank.
constexpr double short_piece_seconds = 0.02;
/// How often the root looks for letters: rarely enough to leave its core to the work.
constexpr std::chrono::microseconds root_poll{1000};
constexpr double answer_poll_seconds = 50e-6;

enum class Ask : uint8_t { next, give_up };

/// Does pieces, and remembers the one that threw.
class Doer {
 public:
  explicit Doer(const std::function<void(size_t)>& work) : work_(work) {}

  bool succeeds(size_t piece) {
    try {
      work_(piece);
      return true;
    } catch (const std::exception& error) {
      failure = {piece, status_of(error), error.what()};
      return false;
    }
  }

  struct Failure {
    size_t piece = SIZE_MAX;
    ExitStatus status = ExitStatus::done;
    std::string message;
    void fields(auto& io) { io(piece, status, message); }
  };
  Failure failure;

 private:
  const std::function<void(size_t)>& work_;
};

void hand_out(Parallel& parallel, size_t pieces, Doer& doer) {
  std::atomic<size_t> next = 0;
  const std::jthread own([&](const std::stop_token& stop) {
    for (size_t piece = 0; !stop.stop_requested() && (piece = next++) < pieces;) {
      if (!doer.succeeds(piece)) next = pieces;
    }
  });
  for (size_t working = parallel.size() - 1; working > 0;) {
    const auto letter = parallel.receive();
    if (!letter) {
      std::this_thread::sleep_for(root_poll);
      continue;
    }
    if (unpack<Ask>(letter->bytes) == Ask::give_up) next = pieces;
    const size_t piece = next++;
    parallel.send(letter->sender, pack(piece));
    if (piece >= pieces) --working;
  }
}

void ask_for(Parallel& parallel, size_t pieces, Doer& doer) {
  const auto answer = [&] {
    const double start = now();
    for (;;) {
      if (const auto letter = parallel.receive()) return unpack<size_t>(letter->bytes);
      // The root may still be busy with earlier work, so a long wait gets longer sleeps.
      sleep_for(std::clamp((now() - start) / 20, answer_poll_seconds, 0.005));
    }
  };
  bool asks_ahead = false;
  bool failed = false;
  parallel.send(0, pack(Ask::next));
  for (size_t piece = 0; (piece = answer()) < pieces;) {
    const bool has_asked = asks_ahead && !failed;
    if (has_asked) parallel.send(0, pack(Ask::next));
    const double start = now();
    failed = failed || !doer.succeeds(piece);
    asks_ahead = now() - start < short_piece_seconds;
    if (!has_asked) parallel.send(0, pack(failed ? Ask::give_up : Ask::next));
  }
}

}  // namespace

void Parallel::do_pieces(size_t pieces, const std::function<void(size_t)>& work) {
  Doer doer(work);
  if (size() == 1 || pieces == 1) {
    for (size_t piece = 0; is_root() && piece < pieces && doer.succeeds(piece);) ++piece;
  } else if (is_root()) {
    hand_out(*this, pieces, doer);
  } else {
    ask_for(*this, pieces, doer);
  }
  // Pieces go out in order, so the first that fails is the same on any number of ranks.
  Doer::Failure first;
  for (const auto& bytes : gather(pack(doer.failure))) {
    auto failure = unpack<Doer::Failure>(bytes);
    if (failure.piece < first.piece) first = std::move(failure);
  }
  std::string bytes = pack(first);
  broadcast(bytes);
  first = unpack<Doer::Failure>(bytes);
  if (first.status != ExitStatus::done) throw SharedError(first.status, first.message);
}

}  // namespace biasgrid
