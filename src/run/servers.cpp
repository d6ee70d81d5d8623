#include "run/servers.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "client/api_key.hpp"

namespace biasgrid {
namespace {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::vector<std::string> exchange(Parallel& parallel, std::string mine) {
  auto gathered = parallel.gather(std::move(mine));
  return parallel.from_root([&] { return std::move(gathered); });
}

/// A server that is just starting gets a moment.
ServerInfo describe(Transport& transport, const Address& address, const Model& model) {
  const double last_try = now() + 1.5;
  for (;; sleep_for(0.25)) {
    try {
      return transport.describe(address, model, 15);
    } catch (const Error&) {
      if (now() > last_try) throw;
    }
  }
}

void check_identity(const Model& model, const Origin& found, const std::vector<Origin>& others) {
  if (model.id_is_stated && !found.simulated && file_name_of(found.model) != file_name_of(model.id)) {
    bad_input("{} serves {}, but the id of {} is '{}'", found.endpoint, found.describe(), model.name,
              model.id);
  }
  for (const auto& other : others) {
    if (other.endpoint.empty() || found.may_be(other)) continue;
    bad_input("{} serves {}, but {} is {} at {}. Answers of two models cannot share one name", found.endpoint,
              found.describe(), model.name, other.describe(), other.endpoint);
  }
}

}  // namespace

std::string Servers::start(const Address& address) {
  if (const auto found = started_.find(address.url); found != started_.end()) return found->second;
  std::string mine;
  if (address.scheme == Address::Scheme::simulator) {
    parallel_.together([&] {
      mine = simulators_.emplace_back(std::make_unique<Simulator>("127.0.0.1:0", address.target))->address();
    });
    return started_[address.url] = mine;
  }
  // The first rank on each host starts the server that all ranks there use.
  const auto hosts = exchange(parallel_, host_name());
  const size_t leader = *position_of(hosts, hosts[parallel_.rank()]);
  note("Starting biasgrid-server with {}", address.target);
  parallel_.together([&] {
    if (leader == parallel_.rank())
      mine = local_servers_.emplace_back(std::make_unique<LocalServer>(address.target))->address();
  });
  return started_[address.url] = exchange(parallel_, mine)[leader];
}

std::vector<ServerInfo> Servers::probe(const Model& model, const std::vector<Origin>& earlier) const {
  const auto transport = make_transport();
  std::vector<ServerInfo> servers(model.endpoints.size());
  std::vector<Origin> known = earlier;
  std::optional<ServerInfo> working;
  std::string problem;
  for (size_t i = 0; i < servers.size(); ++i) {
    try {
      servers[i] = describe(*transport, model.endpoints[i], model);
    } catch (const Error& error) {
      problem = fmt::format("{}: cannot reach {}: {}", model.name, model.endpoints[i].url, error.what());
      if (must_all_answer_) bad_input("{}", problem);
      if (servers.size() > 1) warn("{}", problem);
      continue;
    }
    check_identity(model, servers[i].origin, known);
    known.push_back(servers[i].origin);
    working = servers[i];
  }
  if (!working) throw Error(ExitStatus::work_left, problem);
  for (size_t i = 0; i < servers.size(); ++i) {
    if (servers[i].origin.endpoint.empty()) {
      servers[i] = *working;
      servers[i].assumed = true;
    }
    servers[i].origin.endpoint = model.endpoints[i].url;
  }
  pin_snapshot(servers, earlier);
  return servers;
}

ServedModel Servers::connect(Model model, const std::vector<Origin>& earlier) {
  if (simulated_ && model.has_default_endpoint)
    model.endpoints = {{.scheme = Address::Scheme::simulator, .url = "sim:"}};
  parallel_.together([&] {
    api_key(model);
    if (model.endpoints.empty())
      bad_input("{} has no `endpoints`; add them to the job, or pass --model {}=URL", model.name, model.name);
  });
  for (auto& address : model.endpoints) {
    if (address.is_own()) address.target = start(address);
  }
  auto servers = parallel_.from_root([&] { return probe(model, earlier); });
  simulated_ = simulated_ || servers[0].origin.simulated;
  if (servers[0].origin.simulated)
    note("{} is SIMULATED: its answers come from no language model", model.name);
  return {std::move(model), std::move(servers)};
}

void pin_snapshot(std::vector<ServerInfo>& servers, const std::vector<Origin>& earlier) {
  for (auto& server : servers) {
    for (const auto& before : earlier) {
      if (!before.snapshot.empty() &&
          before.endpoint.starts_with("triton") == server.origin.endpoint.starts_with("triton"))
        server.origin.snapshot = before.snapshot;
    }
  }
}

}  // namespace biasgrid
