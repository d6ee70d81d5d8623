#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "design/call.hpp"
#include "design/model.hpp"

namespace biasgrid {

/// What became of one batch of calls.
struct Reply {
  enum class Outcome {
    answered,
    /// Overload, a restart, a lost or garbled reply: worth sending again.
    passing_fault,
    /// A wrong key, model or protocol: this endpoint will not answer.
    refusal,
  };

  uint64_t ticket = 0;
  Outcome outcome = Outcome::answered;
  std::vector<Answer> answers;
  std::string revision;
  std::string error;
};

struct ServerInfo {
  Origin origin;
  /// Calls in flight that keep the server busy; 0 if it does not say.
  uint32_t concurrency = 0;
  void fields(auto& io) { io(origin, concurrency); }
};

/// Carries batches to servers without blocking. One thread uses it. Destroying it drops what is in flight.
class Transport {
 public:
  virtual ~Transport() = default;
  /// Blocks. Throws if the server cannot be reached in `timeout` seconds or does not speak the protocol.
  virtual ServerInfo describe(const Address& address, const Model& model, double timeout) = 0;
  /// Exactly one reply with this ticket follows, within the model's timeout.
  virtual void send(uint64_t ticket, const Address& address, const Model& model,
                    std::span<const Request> requests) = 0;
  /// Sleeps until a reply comes or `seconds` pass.
  virtual std::optional<Reply> wait(double seconds) = 0;
};

std::unique_ptr<Transport> make_grpc_transport();

}  // namespace biasgrid
