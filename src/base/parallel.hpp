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
    together([&] {
      if (is_root()) result = work();
    });
    if (size() == 1) return result;
    std::string bytes = is_root() ? pack(result) : "";
    broadcast(bytes);
    if (!is_root()) result = unpack<decltype(result)>(bytes);
    return result;
  }

  /// Collective: `work(task)` for every task, each on one rank. The root gets the results in task order.
  template <typename Work>
  auto share_out(size_t tasks, const Work& work) {
    using Results = std::vector<decltype(work(size_t{}))>;
    Results mine;
    together([&] {
      for (size_t task = rank(); task < tasks; task += size()) mine.push_back(work(task));
    });
    if (size() == 1) return mine;
    auto packed = gather(is_root() ? "" : pack(mine));
    Results all(is_root() ? tasks : 0);
    for (size_t sender = 0; sender < packed.size(); ++sender) {
      if (sender > 0) mine = unpack<Results>(std::exchange(packed[sender], {}));
      for (size_t i = 0; i < mine.size(); ++i) all[sender + (i * size())] = std::move(mine[i]);
    }
    return all;
  }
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
