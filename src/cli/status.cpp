#include "run/status.hpp"
#include "cli/command.hpp"

namespace biasgrid {
namespace {

void status(const Arguments& arguments, Parallel& /*parallel*/) {
  print(status_of_run(RunDirectory(arguments["DIR"]), arguments.has("json")));
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Count a run's planned, done and failed calls. It is safe during the run.",
          .positionals = {"DIR"},
          .options = {{"json", "", "print the totals as JSON"}},
          .example = "biasgrid status runs/first --json",
          .run = status};
}

}  // namespace biasgrid
