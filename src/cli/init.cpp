#include "run/init.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"

namespace biasgrid {
namespace {

void init(const Arguments& arguments, Parallel& /*parallel*/) {
  print(copy_shipped_job(arguments["STUDY"], arguments["DIR"]).string() + "\n");
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary =
              "Copy a shipped job with its tables and recipe to DIR/job.toml.\nSTUDY is stories, pronouns, "
              "narratives, "
              "decisions, personas, opinions or salary.",
          .positionals = {"STUDY", "DIR"},
          .example = "biasgrid init stories my-study",
          .run = init};
}

}  // namespace biasgrid
