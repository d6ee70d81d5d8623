#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>

#include <poll.h>
#include <cmath>
#include <thread>
#include "base/clock.hpp"
#include "base/parallel.hpp"

#include <unistd.h>
#include <csignal>
#include <fstream>

namespace biasgrid {
namespace {

constexpr int letter_tag = 1;
constexpr int gather_tag = 2;
/// MPI counts in `int`.
constexpr size_t largest_piece = size_t{1} << 30;

void check(int code, std::string_view call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> words{};
  int length = 0;
  MPI_Error_string(code, words.data(), &length);
  // The usual cause is a rank that has died.
  throw Error(ExitStatus::work_left,
              fmt::format("{} failed: {}", call, std::string_view(words.data(), length)));
}

bool is_done(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
  return done != 0;
}

template <typename Transfer>
void in_pieces(std::string& bytes, const Transfer& transfer) {
  for (size_t at = 0; at < bytes.size(); at += largest_piece) {
    transfer(&bytes[at], narrow<int>(std::min(largest_piece, bytes.size() - at)));
  }
}

// The numbers are the same on every architecture, and older headers lack them.
constexpr long pidfd_send_signal = 424;
constexpr long pidfd_open = 434;

/// After an abort, mpirun waits for a cut-off node until TCP gives up, a quarter of an hour later. So a
/// detached process ends this rank's own mpirun, if that is still there when its ranks have long gone.
void limit_launcher() {
  constexpr int patience_ms = 15'000;
  std::string name;
  std::ifstream(fmt::format("/proc/{}/comm", getppid())) >> name;
  if (name != "prterun" && name != "mpirun" && name != "orterun") return;
  // A descriptor, unlike a number, cannot come to mean another process.
  const auto launcher = static_cast<int>(syscall(pidfd_open, getppid(), 0));
  if (launcher < 0 || fork() != 0) return;
  setsid();
  dup2(launcher, 0);
  for (int descriptor = 1; descriptor < 65536; ++descriptor) close(descriptor);
  pollfd ended{.fd = 0, .events = POLLIN};
  if (poll(&ended, 1, patience_ms) == 0) syscall(pidfd_send_signal, 0, SIGKILL, nullptr, 0);
  _exit(0);
}

class MpiWorld final : public Parallel {
 public:
  MpiWorld() {
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check(MPI_Comm_rank(MPI_COMM_WORLD, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(MPI_COMM_WORLD, &size_), "MPI_Comm_size");
  }

  ~MpiWorld() override {
    for (auto& letter : outgoing_) MPI_Wait(&letter.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  [[nodiscard]] size_t rank() const override { return rank_; }
  [[nodiscard]] size_t size() const override { return size_; }

  void limit_waiting(double seconds) override { longest_wait_ = seconds; }

  void abort(ExitStatus status) override {
    limit_launcher();
    // MPI_Abort may itself wait for a node that is lost.
    std::thread([status] {
      sleep_for(10);
      std::_Exit(static_cast<int>(status));
    }).detach();
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
  }

  void broadcast(std::string& bytes) override {
    uint64_t length = bytes.size();
    MPI_Request request{};
    check(MPI_Ibcast(&length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request), "MPI_Ibcast");
    await(request);
    bytes.resize(length);
    in_pieces(bytes, [&](char* data, int count) {
      check(MPI_Ibcast(data, count, MPI_BYTE, 0, MPI_COMM_WORLD, &request), "MPI_Ibcast");
      await(request, true);
    });
  }

  std::vector<std::string> gather(std::string bytes) override {
    // Every rank learns the lengths, so all have arrived before any of them blocks.
    const uint64_t length = bytes.size();
    std::vector<uint64_t> lengths(size());
    MPI_Request request{};
    check(MPI_Iallgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD, &request),
          "MPI_Iallgather");
    await(request);
    if (!is_root()) {
      in_pieces(bytes, [&](char* data, int count) {
        check(MPI_Isend(data, count, MPI_BYTE, 0, gather_tag, MPI_COMM_WORLD, &request), "MPI_Isend");
        await(request, true);
      });
      return {};
    }
    std::vector<std::string> all(size());
    all[0] = std::move(bytes);
    for (int sender = 1; sender < size_; ++sender) {
      all[sender].resize(lengths[sender]);
      in_pieces(all[sender], [&](char* data, int count) {
        check(MPI_Irecv(data, count, MPI_BYTE, sender, gather_tag, MPI_COMM_WORLD, &request), "MPI_Irecv");
        await(request, true);
      });
    }
    return all;
  }

  void send(size_t receiver, std::string bytes) override {
    Outgoing& letter = outgoing_.emplace_back(std::move(bytes));
    check(MPI_Isend(letter.bytes.data(), narrow<int>(letter.bytes.size()), MPI_BYTE, narrow<int>(receiver),
                    letter_tag, MPI_COMM_WORLD, &letter.request),
          "MPI_Isend");
  }

  std::optional<Letter> receive() override {
    outgoing_.remove_if([](Outgoing& letter) { return is_done(letter.request); });
    if (incoming_) return finish_receiving();
    int found = 0;
    MPI_Status status{};
    // A probe that finds nothing drives progress, so only the second sees what had just arrived.
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
      check(MPI_Iprobe(MPI_ANY_SOURCE, letter_tag, MPI_COMM_WORLD, &found, &status), "MPI_Iprobe");
    }
    if (found == 0) return std::nullopt;
    int count = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &count), "MPI_Get_count");
    incoming_ = Letter{narrow<size_t>(status.MPI_SOURCE), std::string(count, '\0')};
    check(MPI_Irecv(incoming_->bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, letter_tag, MPI_COMM_WORLD,
                    &receiving_),
          "MPI_Irecv");
    return finish_receiving();
  }

 private:
  /// A long letter needs its sender, who may be lost, so this does not wait for it.
  std::optional<Letter> finish_receiving() {
    return is_done(receiving_) ? std::exchange(incoming_, std::nullopt) : std::nullopt;
  }

  /// Sleeps for a twentieth of the time waited so far, up to 5 ms. A transfer moves only while it is tested,
  /// so it gets a second without sleep.
  void await(MPI_Request& request, bool is_transfer = false) const {
    const double start = now();
    while (!is_done(request)) {
      const double waited = now() - start;
      if (waited > longest_wait_)
        throw Error(
            ExitStatus::work_left,
            fmt::format("rank {} has waited {:.0f} s for the others, so one seems lost", rank_, waited));
      sleep_for(is_transfer && waited < 1 ? 0 : std::min(0.005, waited / 20));
    }
  }

  struct Outgoing {
    std::string bytes;
    MPI_Request request{};
  };

  int rank_ = 0;
  int size_ = 1;
  std::list<Outgoing> outgoing_;
  std::optional<Letter> incoming_;
  MPI_Request receiving_{};
  double longest_wait_ = HUGE_VAL;
};

}  // namespace

extern "C" Parallel* biasgrid_make_mpi_world() { return new MpiWorld(); }

}  // namespace biasgrid
