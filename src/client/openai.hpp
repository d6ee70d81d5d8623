#pragma once

#include "client/endpoint.hpp"

namespace biasgrid::openai {

// The OpenAI-compatible protocol as text in and text out, for HTTP and for batch files.

struct Post {
  /// After the base URL, such as /chat/completions.
  std::string path;
  std::string body;
};

struct Response {
  long status = 0;
  std::string body;
};

/// One call as requests, and their responses as its answer.
struct Exchange {
  const Model& model;
  Dialect dialect;
  Request request;
  /// Score from the prompt's log-probabilities, with one request for the prompt and one for each spelling.
  bool exact = false;

  /// Throws if such a server cannot do this.
  [[nodiscard]] std::vector<Post> posts() const;
  /// One response for each post.
  [[nodiscard]] Reply read(std::span<const Response> responses) const;
};

/// The fields `response` and `error` of a line of a batch's results, as the response that HTTP would have
/// given.
Response read_batch_result(const std::string& response, const std::string& error);

/// From the response to GET /models. Throws if it shows that the key or the model is wrong.
ServerInfo read_models(const Response& response, const Address& address, const Model& model);

}  // namespace biasgrid::openai
