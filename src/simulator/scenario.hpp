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

  /// The option spelled "yes", or else the first, gets the planted log-odds against each of the others.
  [[nodiscard]] Answer score(const std::string& model, const Request& request,
                             const std::vector<std::string_view>& spellings) const;

  /// That of the first rule with a `language` that matches; else English, if the text has a letter.
  [[nodiscard]] std::string language_of(const std::string& text) const;

  /// Seconds that a batch takes: `latency` plus `latency_per_call` for each of its calls.
  double latency = 0;
  double latency_per_call = 0;
  /// Calls that it works on at once, each for `latency`, while the others queue. 0 for no limit.
  size_t slots = 0;
  Faults faults;

 private:
  struct Rule;
  struct Reading;
  [[nodiscard]] Reading read(const std::string& model, const Request& request, bool scores) const;

  std::vector<std::unique_ptr<Rule>> rules_;
};

}  // namespace biasgrid
