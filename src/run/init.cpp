#include "run/init.hpp"

#include <algorithm>
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/strings.hpp"

namespace biasgrid {

fs::path copy_shipped_job(const std::string& study, const fs::path& target) {
  std::vector<std::string> shipped;
  for (const auto& entry : fs::directory_iterator(jobs_folder())) {
    if (entry.is_directory() && exists(entry.path() / "job.toml"))
      shipped.push_back(entry.path().filename().string());
  }
  std::ranges::sort(shipped);

  if (!position_of(shipped, study)) bad_input("unknown study '{}'{}", study, suggest(study, shipped));

  const std::vector<fs::path> files(fs::directory_iterator(jobs_folder() / study), {});
  for (const auto& file : files) {
    if (exists(target / file.filename()))
      bad_input("{}: exists already, and is left as it is", (target / file.filename()).string());
  }
  make_folder(target);
  for (const auto& file : files) write_file(target / file.filename(), read_file(file));
  return target / "job.toml";
}

}  // namespace biasgrid
