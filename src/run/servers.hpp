#pragma once

#include <map>
#include <memory>

#include "base/parallel.hpp"
#include "client/balancer.hpp"
#include "client/local_server.hpp"
#include "simulator/simulator.hpp"

namespace biasgrid {

/// The servers of one run: starts those that the job asks for, and learns what each one serves.
class Servers {
 public:
  /// With `must_all_answer`, any endpoint that is down is bad input. Otherwise one that is up is enough.
  /// Once a run is `simulated`, so are the helpers that have only a default endpoint.
  Servers(Parallel& parallel, bool must_all_answer, bool simulated)
      : parallel_(parallel), must_all_answer_(must_all_answer), simulated_(simulated) {}

  /// Collective. `earlier` is what answered for this model before, as the root knows it.
  ServedModel connect(Model model, const std::vector<Origin>& earlier);

 private:
  /// Collective: HOST:PORT of the server that this rank should call.
  std::string start(const Address& address);
  [[nodiscard]] std::vector<ServerInfo> probe(const Model& model, const std::vector<Origin>& earlier) const;

  Parallel& parallel_;
  bool must_all_answer_;
  bool simulated_;
  std::map<std::string, std::string> started_;
  std::vector<std::unique_ptr<Simulator>> simulators_;
  std::vector<std::unique_ptr<LocalServer>> local_servers_;
};

/// Has these servers expected to call the model what earlier replies did.
void pin_snapshot(std::vector<ServerInfo>& servers, const std::vector<Origin>& earlier);

}  // namespace biasgrid
