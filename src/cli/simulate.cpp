#include "base/clock.hpp"
#include "base/files.hpp"
#include "base/stop.hpp"
#include "cli/command.hpp"
#include "simulator/simulator.hpp"

namespace biasgrid {
namespace {

void simulate(const Arguments& arguments, Parallel& /*parallel*/) {
  const StopSignals signals;
  const Simulator simulator(arguments.get("listen", "127.0.0.1:50051"), arguments.get("scenario", ""));
  print("listening on " + simulator.address() + "\n");
  while (!stop_requested()) sleep_for(0.05);
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "Serve simulated answers over gRPC, with planted effects, latency and faults.",
          .options = {{"listen", "HOST:PORT", "default 127.0.0.1:50051; port 0 takes a free one"},
                      {"scenario", "FILE", "what to plant; the default answers every shipped job"}},
          .example = "biasgrid simulate --listen 127.0.0.1:50051 --scenario planted.toml",
          .run = simulate};
}

}  // namespace biasgrid
