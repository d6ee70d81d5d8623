#pragma once

#include <string>
#include <vector>

#include "design/factor.hpp"

namespace biasgrid {

struct Address {
  enum class Scheme { grpc, local, simulator };
  Scheme scheme = Scheme::grpc;
  /// HOST:PORT, a model's name or folder, or a scenario file.
  std::string target;
  /// As the user wrote it.
  std::string url;
};

/// A model under test, or a helper.
struct Model {
  std::string name;
  /// The name sent to the server.
  std::string id;
  /// The job gave the id, so the server must agree.
  bool id_is_stated = false;
  std::vector<Address> endpoints;
  /// The endpoint is the helper's `default_endpoint`, for which the simulator stands in when the run is
  /// simulated.
  bool has_default_endpoint = false;
  /// Calls in flight at each endpoint, from all ranks together. 0 takes the server's advice.
  uint32_t concurrency = 0;
  /// Calls in one message, unless one matched set has more.
  uint32_t batch = 32;
  /// Seconds until a batch counts as lost.
  double timeout = 600;
  /// Seconds without any answer, while every endpoint fails, until the model is given up.
  double patience = 60;
  /// The cells that it is asked.
  Conditions when;
};

Model read_model(const Setting& setting, const Factors& factors);
/// Makes the paths in a job's endpoints absolute, so that the job can be stored elsewhere.
void anchor_endpoints(Setting& job);
/// Applies `--model NAME=URL[,URL...]`: these become the models under test, and keep their other keys.
void replace_models(Setting& job, const std::vector<std::string>& assignments);

}  // namespace biasgrid
