#pragma once

#include <memory>
#include <span>

#include "design/call.hpp"
#include "design/model.hpp"

namespace biasgrid {

/// What became of one batch of calls.
struct Reply {
  enum class Outcome {
    answered,
    /// A restart, or a lost or garbled reply: worth sending again.
    passing_fault,
    /// The server works, but wants fewer calls.
    overloaded,
    /// A wrong key, model or protocol: this endpoint will not answer.
    refusal,
    /// It will not answer until someone pays or a day passes.
    out_of_quota,
  };
  uint64_t ticket = 0;
  Outcome outcome = Outcome::answered;
  std::vector<Answer> answers;
  /// As in `Origin`, if the reply tells.
  std::optional<std::string> revision;
  std::string snapshot;
  std::string error;
  /// Seconds that the server asks to be left alone.
  double retry_after = 0;
  /// A passing fault that too many calls may have caused.
  bool crowded = false;
  /// Requests beyond the first that it took.
  size_t extra_requests = 0;
};

struct ServerInfo {
  Origin origin;
  /// Calls in flight that keep the server busy; 0 if it does not say.
  uint32_t concurrency = 0;
  Dialect dialect = Dialect::generic;
  /// The description is old, or another replica's, and must be checked with the first call.
  bool assumed = false;
  void fields(auto& io) { io(origin, concurrency, dialect, assumed); }
};

/// Where a batch goes. All three outlive the calls in flight.
struct Destination {
  const Address& address;
  const Model& model;
  const ServerInfo& server;
};

/// Carries batches to servers without blocking. One thread uses it. Destroying it drops what is in flight.
class Transport {
 public:
  virtual ~Transport() = default;
  /// Blocks. Throws if the server cannot be reached in `timeout` seconds or does not speak the protocol.
  virtual ServerInfo describe(const Address& address, const Model& model, double timeout) = 0;
  /// Exactly one reply with this ticket follows, within the model's timeout. An address that takes no batches
  /// gets one request.
  virtual void send(uint64_t ticket, const Destination& to, std::span<const Request> requests) = 0;
  /// Brings the reply soon, as a fault unless it is there already.
  virtual void cancel(uint64_t ticket) = 0;
  /// Sleeps until a reply comes or `seconds` pass.
  virtual std::optional<Reply> wait(double seconds) = 0;
};

/// Speaks every protocol, by the address's scheme.
std::unique_ptr<Transport> make_transport();

std::unique_ptr<Transport> make_grpc_transport();
std::unique_ptr<Transport> make_http_transport();
std::unique_ptr<Transport> make_triton_transport();

}  // namespace biasgrid
