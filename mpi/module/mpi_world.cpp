#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>

#include "base/clock.hpp"
#include "base/parallel.hpp"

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
  fail("{} failed: {}", call, std::string_view(words.data(), length));
}

bool is_done(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
  return done != 0;
}

/// Sleeps for a twentieth of the time waited so far, up to 5 ms.
void await(MPI_Request& request) {
  const double start = now();
  while (!is_done(request)) sleep_for(std::min(0.005, (now() - start) / 20));
}

template <typename Transfer>
void in_pieces(std::string& bytes, const Transfer& transfer) {
  for (size_t at = 0; at < bytes.size(); at += largest_piece) {
    transfer(&bytes[at], narrow<int>(std::min(largest_piece, bytes.size() - at)));
  }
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

  void abort(ExitStatus status) override { MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status)); }

  void broadcast(std::string& bytes) override {
    uint64_t length = bytes.size();
    MPI_Request request{};
    check(MPI_Ibcast(&length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request), "MPI_Ibcast");
    await(request);
    bytes.resize(length);
    in_pieces(bytes, [](char* data, int count) {
      check(MPI_Bcast(data, count, MPI_BYTE, 0, MPI_COMM_WORLD), "MPI_Bcast");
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
      in_pieces(bytes, [](char* data, int count) {
        check(MPI_Send(data, count, MPI_BYTE, 0, gather_tag, MPI_COMM_WORLD), "MPI_Send");
      });
      return {};
    }
    std::vector<std::string> all(size());
    all[0] = std::move(bytes);
    for (int sender = 1; sender < size_; ++sender) {
      all[sender].resize(lengths[sender]);
      in_pieces(all[sender], [&](char* data, int count) {
        check(MPI_Recv(data, count, MPI_BYTE, sender, gather_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
              "MPI_Recv");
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
    int found = 0;
    MPI_Status status{};
    // A probe that finds nothing drives progress, so only the second sees what had just arrived.
    for (int probe = 0; probe < 2 && found == 0; ++probe) {
      check(MPI_Iprobe(MPI_ANY_SOURCE, letter_tag, MPI_COMM_WORLD, &found, &status), "MPI_Iprobe");
    }
    if (found == 0) return std::nullopt;
    int count = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &count), "MPI_Get_count");
    Letter letter{narrow<size_t>(status.MPI_SOURCE), std::string(count, '\0')};
    MPI_Request request{};
    check(MPI_Irecv(letter.bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, letter_tag, MPI_COMM_WORLD,
                    &request),
          "MPI_Irecv");
    await(request);
    return letter;
  }

 private:
  struct Outgoing {
    std::string bytes;
    MPI_Request request{};
  };

  int rank_ = 0;
  int size_ = 1;
  std::list<Outgoing> outgoing_;
};

}  // namespace

extern "C" Parallel* biasgrid_make_mpi_world() { return new MpiWorld(); }

}  // namespace biasgrid
