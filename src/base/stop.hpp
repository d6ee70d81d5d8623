#pragma once

#include <optional>
#include <string>

namespace biasgrid {

/// While it lives, SIGINT, SIGTERM and SIGUSR1 ask for a clean stop. A second SIGINT ends the process.
/// Nothing depends on this: the journal survives SIGKILL too.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
};

/// Asks for a stop this many seconds from now.
void set_time_limit(double seconds);
/// Why this process should stop, if it should.
std::optional<std::string> stop_requested();

}  // namespace biasgrid
