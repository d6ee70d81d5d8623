#include <algorithm>
#include <array>

#include "base/clock.hpp"
#include "client/endpoint.hpp"

namespace biasgrid {
namespace {

class Router final : public Transport {
 public:
  ServerInfo describe(const Address& address, const Model& model, double timeout) override {
    return route(address).transport->describe(address, model, timeout);
  }

  void send(uint64_t ticket, const Destination& to, std::span<const Request> requests) override {
    Route& chosen = route(to.address);
    chosen.transport->send(ticket, to, requests);
    ++chosen.in_flight;
  }

  void cancel(uint64_t ticket) override {
    for (auto& each : routes_) {
      if (each.in_flight > 0) each.transport->cancel(ticket);
    }
  }

  std::optional<Reply> wait(double seconds) override {
    const auto busy = std::ranges::count_if(routes_, [](const Route& each) { return each.in_flight > 0; });
    if (busy == 0) sleep_for(seconds);
    // The libraries cannot wait together, so with several protocols each gets a short turn.
    const double turn = busy > 1 ? std::min(seconds, 0.002) : seconds;
    for (auto& each : routes_) {
      auto reply = each.in_flight > 0 ? each.transport->wait(turn) : std::nullopt;
      if (!reply) continue;
      --each.in_flight;
      return reply;
    }
    return std::nullopt;
  }

 private:
  struct Route {
    std::unique_ptr<Transport> (*make)();
    std::unique_ptr<Transport> transport;
    size_t in_flight = 0;
  };

  Route& route(const Address& address) {
    Route& found = routes_[address.scheme == Address::Scheme::http     ? 1
                           : address.scheme == Address::Scheme::triton ? 2
                                                                       : 0];
    if (!found.transport) found.transport = found.make();
    return found;
  }

  std::array<Route, 3> routes_{Route{make_grpc_transport}, Route{make_http_transport},
                               Route{make_triton_transport}};
};

}  // namespace

std::unique_ptr<Transport> make_transport() { return std::make_unique<Router>(); }

}  // namespace biasgrid
