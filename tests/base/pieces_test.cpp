#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include <barrier>
#include "base/parallel.hpp"
#include "tests/support.hpp"

namespace biasgrid {
namespace {

/// Ranks that are threads.
class Threads {
 public:
  explicit Threads(size_t size) : letters_(size), parts_(size), barrier_(static_cast<ptrdiff_t>(size)) {}

  void run(const std::function<void(Parallel&)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(parts_.size());
    for (size_t rank = 0; rank < parts_.size(); ++rank) {
      threads.emplace_back([&, rank] {
        Rank own(*this, rank);
        work(own);
      });
    }
  }

 private:
  class Rank final : public Parallel {
   public:
    Rank(Threads& all, size_t rank) : all_(all), rank_(rank) {}
    [[nodiscard]] size_t rank() const override { return rank_; }
    [[nodiscard]] size_t size() const override { return all_.parts_.size(); }
    void broadcast(std::string& bytes) override { bytes = exchange(bytes)[0]; }
    std::vector<std::string> gather(std::string bytes) override {
      const auto parts = exchange(bytes);
      return is_root() ? parts : std::vector<std::string>();
    }
    void send(size_t receiver, std::string bytes) override {
      const std::scoped_lock lock(all_.mutex_);
      all_.letters_[receiver].push_back({rank_, std::move(bytes)});
    }
    std::optional<Letter> receive() override {
      const std::scoped_lock lock(all_.mutex_);
      auto& own = all_.letters_[rank_];
      if (own.empty()) return std::nullopt;
      Letter letter = own.front();
      own.pop_front();
      return letter;
    }

   private:
    std::vector<std::string> exchange(const std::string& bytes) {
      all_.parts_[rank_] = bytes;
      all_.barrier_.arrive_and_wait();
      auto parts = all_.parts_;
      all_.barrier_.arrive_and_wait();
      return parts;
    }
    Threads& all_;
    size_t rank_;
  };

  std::mutex mutex_;
  std::vector<std::deque<Parallel::Letter>> letters_;
  std::vector<std::string> parts_;
  std::barrier<> barrier_;
};

TEST(Pieces, ABusyRootKeepsNoOtherRankWaiting) {
  constexpr size_t pieces = 50;
  std::atomic<size_t> done = 0;
  Threads(3).run([&](Parallel& ranks) {
    const auto results = ranks.share_out(pieces, [&](size_t piece) {
      // With fixed shares, the root's other pieces would never be done.
      while (ranks.is_root() && done < pieces - 1) std::this_thread::yield();
      ++done;
      return piece * piece;
    });
    ASSERT_EQ(results.size(), ranks.is_root() ? pieces : 0);
    for (size_t piece = 0; piece < results.size(); ++piece) EXPECT_EQ(results[piece], piece * piece);
  });
}

TEST(Pieces, EveryRankGetsTheErrorOfTheFirstPieceThatFails) {
  for (const size_t size : {1, 2, 5}) {
    Threads(size).run([](Parallel& ranks) {
      const auto work = [](size_t piece) {
        if (piece % 10 == 7) bad_input("piece {}", piece);
        return piece;
      };
      EXPECT_EQ(complaint([&] { return ranks.share_out(100, work); }), "piece 7");
      EXPECT_EQ(ranks.share_out(5, work).size(), ranks.is_root() ? 5 : 0);
    });
  }
}

}  // namespace

}  // namespace biasgrid
