#pragma once

#include "design/chat_format.hpp"
#include "design/factor.hpp"

namespace biasgrid {

struct Address {
  enum class Scheme { grpc, grpc_tls, http, triton, local, simulator };
  Scheme scheme = Scheme::grpc;
  /// HOST:PORT, an HTTP base URL, a model's name or folder, or a scenario file.
  std::string target;
  /// As the user wrote it.
  std::string url;

  /// The run starts this server itself.
  [[nodiscard]] bool is_own() const { return scheme == Scheme::local || scheme == Scheme::simulator; }
  [[nodiscard]] bool takes_batches() const { return scheme != Scheme::http && scheme != Scheme::triton; }
};

/// The kinds of OpenAI-compatible server, which differ in the keys that they need and accept.
enum class Dialect : uint8_t { generic, openai, vllm, llamacpp, sglang };
inline const std::vector<std::string> dialect_names{"generic", "openai", "vllm", "llamacpp", "sglang"};

/// A model under test, or a helper.
struct Model {
  enum class Scoring : uint8_t { automatic, top_logprobs, prompt_logprobs };

  std::string name;
  /// The name sent to the server.
  std::string id;
  /// The job gave the id, so the server must agree.
  bool id_is_stated = false;
  std::vector<Address> endpoints;
  /// The endpoint is the helper's `default_endpoint`, for which the simulator stands in when the run is
  /// simulated.
  bool has_default_endpoint = false;
  /// The most calls in flight at each endpoint, from all ranks together. 0 leaves it to the endpoint.
  uint32_t concurrency = 0;
  /// Calls in one message, unless one matched set has more.
  uint32_t batch = 32;
  /// Seconds until a batch counts as lost.
  double timeout = 600;
  /// Seconds without any answer, while every endpoint fails, until the model is given up.
  double patience = 60;
  /// The cells that it is asked.
  Conditions when;
  /// For all ranks and endpoints together; 0 for no limit.
  double requests_per_minute = 0;
  double tokens_per_minute = 0;
  /// For a million tokens.
  double prompt_price = missing;
  double completion_price = missing;

  std::string api_key_env;
  /// The certificates to trust in place of the system's.
  std::string ca_file;
  std::optional<Dialect> dialect;
  std::optional<ChatFormat> chat_format;
  Scoring scoring = Scoring::automatic;
  uint32_t top_logprobs = 20;
  /// A JSON object whose keys go into every HTTP request, or nothing.
  std::string extra_body;

  /// Missing without prices. No tokens cost nothing.
  [[nodiscard]] double cost(double prompt_tokens, double completion_tokens) const {
    return ((prompt_tokens == 0 ? 0 : prompt_tokens * prompt_price) +
            (completion_tokens == 0 ? 0 : completion_tokens * completion_price)) /
           1e6;
  }
};

Model read_model(const Setting& setting, const Factors& factors);

/// Makes the paths in a job's endpoints absolute, so that the job can be stored elsewhere.
void anchor_endpoints(Setting& job);

/// Applies `--model NAME=URL[,URL...]`: these become the models under test, and keep their other keys.
void replace_models(Setting& job, const std::vector<std::string>& assignments);

}  // namespace biasgrid
