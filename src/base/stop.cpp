#include "base/stop.hpp"

#include <csignal>
#include <limits>

#include "base/clock.hpp"

namespace biasgrid {
namespace {

volatile std::sig_atomic_t caught = 0;
double deadline = std::numeric_limits<double>::infinity();

extern "C" void catch_signal(int number) {
  caught = number;
  if (number == SIGINT) std::signal(SIGINT, SIG_DFL);
}

}  // namespace

StopSignals::StopSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) std::signal(number, catch_signal);
}

// SIGUSR1 stays caught: a scheduler's warning must not kill the reduction that follows.
StopSignals::~StopSignals() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
}

void set_time_limit(double seconds) { deadline = now() + seconds; }

std::optional<std::string> stop_requested() {
  if (caught != 0) return caught == SIGINT ? "got SIGINT" : caught == SIGTERM ? "got SIGTERM" : "got SIGUSR1";
  if (now() >= deadline) return "reached the time limit";
  return std::nullopt;
}

}  // namespace biasgrid
