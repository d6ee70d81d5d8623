#pragma once

#include <deque>
#include <map>

#include "client/balancer.hpp"
#include "client/pace.hpp"

namespace biasgrid {

/// What the caller knows a call by.
struct CallTag {
  size_t model = 0;
  uint64_t cell = 0;
  /// It begins a matched set.
  bool starts_set = true;
  uint8_t faults = 0;
};

/// Whole matched sets, all answered by one endpoint.
struct Delivery {
  std::vector<CallTag> tags;
  std::vector<Request> requests;
  std::vector<Answer> answers;
  const Origin* origin = nullptr;
};

/// Gets one rank's calls to one model answered.
///
/// A matched set is answered by one endpoint. Where it travels in several pieces, a piece that fails is sent
/// again there, and if that endpoint goes down the whole set starts anew at another.
class Dispatcher {
 public:
  /// `next_ticket` is shared by all that use the transport.
  Dispatcher(ServedModel served, Transport& transport, uint64_t& next_ticket, size_t rank, size_t ranks);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  void add(CallTag tag, Request request);
  /// How many more calls would keep the servers busy.
  [[nodiscard]] uint64_t appetite() const;
  [[nodiscard]] bool idle() const { return queue_.empty() && parked_.empty() && loads_.empty(); }
  [[nodiscard]] const std::optional<Surrender>& surrender() const { return surrender_; }

  /// Sends what there is room for. `finishing` says that no more calls will come: a fast endpoint with room
  /// then also gets what a slow one holds, and the first to answer counts.
  void send(double time, bool finishing);
  /// Nothing until a load is complete, or if the ticket is not one of this dispatcher's.
  std::optional<Delivery> handle(Reply& reply, double time);
  /// Forgets the sets that have not started, and starts no more.
  void drain();
  /// Forgets every call.
  void clear();

 private:
  using Queue = std::deque<std::pair<CallTag, Request>>;
  struct Range {
    size_t begin = 0;
    size_t end = 0;
  };
  /// Sets on their way through one endpoint.
  struct Load {
    Delivery delivery;
    size_t endpoint = 0;
    double started = 0;
    std::deque<Range> unsent;
    std::vector<uint64_t> tickets;
    size_t answered = 0;
    int faults = 0;
    double not_before = 0;
    /// The same sets at another endpoint.
    std::optional<uint64_t> twin;
  };
  struct Flight {
    uint64_t load = 0;
    Range range;
    double sent_at = 0;
  };

  uint64_t open(Delivery delivery, size_t endpoint, double time);
  static Delivery take_batch(Queue& queue, size_t calls);
  void send_pieces(uint64_t id, double time);
  void hedge(double time);
  void check_identity(Reply& reply, size_t endpoint);
  void handle_fault(const Reply& reply, const Flight& flight, double time);
  /// Cancels what it has in flight.
  Load close(uint64_t id);
  void requeue(uint64_t id, uint8_t faults);

  ServedModel served_;
  Transport& transport_;
  uint64_t& next_ticket_;
  Balancer balancer_;
  Pace pace_;
  Queue queue_;
  /// Sets that keep failing wait for the end, so that one which no server can answer holds up no other.
  Queue parked_;
  std::map<uint64_t, Load> loads_;
  /// The loads that have unsent pieces.
  std::vector<uint64_t> waiting_;
  std::map<uint64_t, Flight> flights_;
  /// For each endpoint, the running mean of the seconds that a load takes.
  std::vector<double> load_times_;
  uint64_t next_load_ = 0;
  uint64_t calls_in_loads_ = 0;
  bool draining_ = false;
  std::optional<Surrender> surrender_;
  double last_warning_ = 0;
};

}  // namespace biasgrid
