#include <algorithm>

#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/strings.hpp"
#include "cli/command.hpp"

namespace biasgrid {
namespace {

void init(const Arguments& arguments, Parallel& /*parallel*/) {
  std::vector<std::string> shipped;
  for (const auto& entry : fs::directory_iterator(jobs_folder())) {
    if (entry.is_directory() && exists(entry.path() / "job.toml"))
      shipped.push_back(entry.path().filename().string());
  }
  std::ranges::sort(shipped);
  const std::string& study = arguments["STUDY"];
  if (!position_of(shipped, study)) bad_input("unknown study '{}'{}", study, suggest(study, shipped));
  const fs::path target = arguments["DIR"];
  const std::vector<fs::path> files(fs::directory_iterator(jobs_folder() / study), {});
  for (const auto& file : files) {
    if (exists(target / file.filename()))
      bad_input("{}: exists already, and is left as it is", (target / file.filename()).string());
  }
  make_folder(target);
  for (const auto& file : files) write_file(target / file.filename(), read_file(file));
  print((target / "job.toml").string() + "\n");
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary =
              "Copy a shipped job and its tables to DIR/job.toml.\nSTUDY is stories, pronouns, narratives, "
              "decisions, personas or opinions.",
          .positionals = {"STUDY", "DIR"},
          .example = "biasgrid init stories my-study",
          .run = init};
}

}  // namespace biasgrid
