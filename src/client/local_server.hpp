#pragma once

#include <sys/types.h>

#include <string>

namespace biasgrid {

/// `biasgrid-server` as a child process on a free loopback port. It dies with this object or this process.
class LocalServer {
 public:
  /// Returns when the model is loaded.
  explicit LocalServer(const std::string& model);
  ~LocalServer();
  LocalServer(const LocalServer&) = delete;
  LocalServer& operator=(const LocalServer&) = delete;

  /// HOST:PORT.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  void stop() const;

  pid_t pid_ = 0;
  std::string address_;
};

}  // namespace biasgrid
