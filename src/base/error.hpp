#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace biasgrid {

enum class ExitStatus { done = 0, failure = 1, bad_input = 2, work_left = 75 };

/// An error whose message is written for the user, with the exit status that it leads to.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }
  /// Changes the message, and keeps the type.
  void reword(const std::string& message) { std::runtime_error::operator=(std::runtime_error(message)); }

 private:
  ExitStatus status_;
};

ExitStatus status_of(const std::exception& error);

template <typename... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ExitStatus::bad_input, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ExitStatus::failure, fmt::format(format, std::forward<Args>(args)...));
}

/// Throws for `errno`. A full disk or quota is `work_left`, as the same command can continue later.
[[noreturn]] void fail_with_errno(std::string_view action);

/// The end of a message about an unknown name: "; did you mean 'x'?" or the list of valid names.
std::string suggest(std::string_view unknown, const std::vector<std::string>& valid);

/// A cast between integer types that throws if the value does not fit.
template <typename To, typename From>
To narrow(From value) {
  if (!std::in_range<To>(value)) fail("the number {} is past an internal limit", value);
  return static_cast<To>(value);
}

}  // namespace biasgrid
