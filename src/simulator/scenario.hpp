#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "design/call.hpp"

namespace biasgrid {

/// What the simulator does wrong, as shares of batches.
struct Faults {
  double unavailable = 0;
  /// No reply until the client gives up.
  double hang = 0;
  /// A reply that lacks an answer.
  double garble = 0;
};

/// Maps patterns in a prompt to planted effects. An answer depends only on the model's name and the request.
/// Thread-safe. docs/servers.md describes the file.
class Scenario {
 public:
  /// An empty path gives the default scenario.
  explicit Scenario(const std::filesystem::path& path);
  ~Scenario();

  [[nodiscard]] Answer generate(const std::string& model, const Request& request) const;

  /// Seconds that a batch takes: `latency` plus `latency_per_call` for each of its calls.
  double latency = 0;
  double latency_per_call = 0;
  Faults faults;

 private:
  struct Rule;
  std::vector<std::unique_ptr<Rule>> rules_;
};

}  // namespace biasgrid
