#include "client/local_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/stop.hpp"

namespace biasgrid {
namespace {

constexpr std::string_view ready_line = "listening on ";

/// Without the launcher's variables, which would make the child take itself for a rank.
std::vector<char*> child_environment() {
  std::vector<char*> kept;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("OMPI_") && !text.starts_with("PMI")) kept.push_back(*variable);
  }
  kept.push_back(nullptr);
  return kept;
}

/// What follows `ready_line`; empty if the child ends or a stop is asked for first.
std::string read_address(int descriptor) {
  std::string line;
  while (!stop_requested()) {
    pollfd waiting{.fd = descriptor, .events = POLLIN};
    if (poll(&waiting, 1, 200) <= 0) continue;
    char c = 0;
    if (read(descriptor, &c, 1) != 1) break;
    if (c == '\n' && line.starts_with(ready_line)) return line.substr(ready_line.size());
    line = c == '\n' ? "" : line + c;
  }
  return "";
}

}  // namespace

LocalServer::LocalServer(const std::string& model) {
  const auto beside = program_folder() / "biasgrid-server";
  std::array<std::string, 3> words{exists(beside) ? beside.string() : "biasgrid-server", "--model=" + model,
                                   "--listen=127.0.0.1:0"};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const auto environment = child_environment();
  std::array<int, 2> pipe{};
  pid_ = pipe2(pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0) fail_with_errno("start biasgrid-server");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // mpirun may have pinned this rank to one core; the server needs all that the job has.
    cpu_set_t cores;
    std::memset(&cores, 0xFF, sizeof cores);
    sched_setaffinity(0, sizeof cores, &cores);
    signal(SIGUSR1, SIG_IGN);
    dup2(pipe[1], STDOUT_FILENO);
    execvpe(arguments[0], arguments.data(), environment.data());
    _exit(127);
  }
  close(pipe[1]);
  address_ = read_address(pipe[0]);
  close(pipe[0]);
  if (!address_.empty()) return;
  stop();
  if (const auto reason = stop_requested())
    throw Error(ExitStatus::work_left, *reason + " while the model was loading");
  bad_input("local:{}: biasgrid-server did not start; see its message above, and check that it is installed",
            model);
}

LocalServer::~LocalServer() { stop(); }

void LocalServer::stop() const {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

}  // namespace biasgrid
