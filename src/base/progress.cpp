#include "base/progress.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"

namespace biasgrid {
namespace {

// Under mpirun a rank's standard error is always a pipe, so look at the launcher's own.
bool reaches_a_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return false;
  std::string target(64, '\0');
  const auto length = readlink(fmt::format("/proc/{}/fd/2", getppid()).c_str(), target.data(), target.size());
  return length > 0 && (target.starts_with("/dev/pts/") || target.starts_with("/dev/tty"));
}

}  // namespace

Progress::Progress(std::string label, uint64_t done, uint64_t total)
    : label_(std::move(label)),
      first_(done),
      done_(done),
      total_(total),
      started_(now()),
      next_shown_(started_),
      as_bar_(reaches_a_terminal()) {}

std::string Progress::figures() const {
  std::string text = fmt::format("{}/{} calls", with_commas(done_), with_commas(total_));
  if (failed_ > 0) text += fmt::format(", {} failed", with_commas(failed_));
  if (done_ == first_) return text;
  const double rate = static_cast<double>(done_ - first_) / (now() - started_);
  text += fmt::format(", {:.{}f}/s", rate, rate < 100 ? 1 : 0);
  if (done_ >= total_) return text;
  return fmt::format("{}, {} left", text, format_duration(static_cast<double>(total_ - done_) / rate));
}

void Progress::update(uint64_t done, uint64_t failed) {
  done_ = done;
  failed_ = failed;
  const double time = now();
  if (time < next_shown_) return;
  if (as_bar_) {
    constexpr uint64_t width = 20;
    const std::string filled(std::min(width, done_ * width / std::max<uint64_t>(total_, 1)), '#');
    show_transient(fmt::format("{} [{:<{}}] {}", label_, filled, width, figures()));
    next_shown_ = time + 0.2;
  } else {
    note("{}: {}", label_, figures());
    next_shown_ = time + std::clamp((time - started_) / 5, 10.0, 120.0);
  }
}

void Progress::finish() {
  if (as_bar_) show_transient("");
  note("{}: {} in {}", label_, figures(), format_duration(now() - started_));
}

}  // namespace biasgrid
