#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace biasgrid {

/// An error that every rank throws at the same point, so that all of them can end cleanly.
class SharedError : public Error {
 public:
  using Error::Error;
};

/// The ranks of one command. Every rank must make the same collective calls, from its main thread.
class Parallel {
 public:
  struct Letter {
    size_t sender = 0;
    std::string bytes;
  };

  virtual ~Parallel() = default;
  [[nodiscard]] virtual size_t rank() const = 0;
  [[nodiscard]] virtual size_t size() const = 0;
  [[nodiscard]] bool is_root() const { return rank() == 0; }

  /// Ends every other rank, after an error that they cannot know of.
  virtual void abort(ExitStatus /*status*/) {}
  /// A collective call that waits longer than this then throws, with work left.
  virtual void limit_waiting(double /*seconds*/) {}

  /// Collective: the root's bytes reach every rank.
  virtual void broadcast(std::string& bytes) = 0;
  /// Collective: every rank's bytes, in rank order, on the root; nothing elsewhere.
  virtual std::vector<std::string> gather(std::string bytes) = 0;
  /// Neither blocks. Letters from one rank to another, or to itself, arrive in order.
  virtual void send(size_t receiver, std::string bytes) = 0;
  virtual std::optional<Letter> receive() = 0;

  /// Collective: runs `work`, and if it throws on any rank, throws that error on all of them.
  void together(const std::function<void()>& work);

  /// Collective: the root runs `work`, and every rank gets its result or its error.
  template <typename Work>
  auto from_root(const Work& work) {
    decltype(work()) result{};
    on_root([&] { result = work(); });
    if (size() == 1) return result;
    std::string bytes = is_root() ? pack(result) : "";
    broadcast(bytes);
    if (!is_root()) result = unpack<decltype(result)>(bytes);
    return result;
  }

  /// Collective: runs `work` on the root alone, and throws its error on every rank.
  void on_root(const std::function<void()>& work) {
    together([&] {
      if (is_root()) work();
    });
  }

  /// Collective: `work(piece)` for every piece, each on the rank that asks for it first. The root gets the
  /// results in the order of the pieces, or all ranks the error of the first that throws. On the root `work`
  /// may run on another thread, one piece at a time, so it must not use this object.
  template <typename Work>
  auto share_out(size_t pieces, const Work& work) {
    using Result = decltype(work(size_t{}));
    std::vector<Result> all(is_root() ? pieces : 0);
    Packer done;
    do_pieces(pieces, [&](size_t piece) {
      if (is_root()) {
        all[piece] = work(piece);
      } else {
        done(piece, work(piece));
      }
    });
    for (auto& sent : gather(std::move(done.bytes))) {
      const std::string bytes = std::move(sent);
      for (Unpacker unpacker(bytes); !unpacker.at_end();) {
        size_t piece = 0;
        unpacker(piece);
        unpacker(all.at(piece));
      }
    }
    return all;
  }

 private:
  void do_pieces(size_t pieces, const std::function<void(size_t)>& work);
};

/// One process on its own.
class Serial final : public Parallel {
 public:
  [[nodiscard]] size_t rank() const override { return 0; }
  [[nodiscard]] size_t size() const override { return 1; }
  void broadcast(std::string& /*bytes*/) override {}
  std::vector<std::string> gather(std::string bytes) override { return {std::move(bytes)}; }
  void send(size_t /*receiver*/, std::string bytes) override { letters_.push_back({0, std::move(bytes)}); }
  std::optional<Letter> receive() override;

 private:
  std::deque<Letter> letters_;
};

}  // namespace biasgrid
