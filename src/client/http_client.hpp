#pragma once

#include <memory>
#include <optional>
#include <string>

#include "design/model.hpp"

namespace biasgrid {

/// Many HTTP requests at once, on libcurl. It follows no redirect, since that could take a key elsewhere.
class HttpClient {
 public:
  struct Result {
    uint64_t tag = 0;
    /// 0 if no whole response came, and `body` then says why.
    long status = 0;
    std::string body;
    double retry_after = 0;
    bool timed_out = false;
  };

  HttpClient();
  ~HttpClient();

  /// A POST of JSON, or without a body a GET. The model gives the key and the certificates.
  void start(uint64_t tag, const std::string& url, std::string body, const Model& model, double timeout);
  /// No result follows.
  void cancel(uint64_t tag);
  std::optional<Result> wait(double seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace biasgrid
