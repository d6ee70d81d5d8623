#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace biasgrid {

/// A gRPC model server that answers from a scenario, on threads of its own, until it is destroyed.
class Simulator {
 public:
  /// `listen` is HOST:PORT, and port 0 takes a free one. An empty path gives the default scenario.
  Simulator(const std::string& listen, const std::filesystem::path& scenario);
  ~Simulator();

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  struct Running;
  std::unique_ptr<Running> running_;
  std::string address_;
};

}  // namespace biasgrid
