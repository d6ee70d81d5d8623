#include "store/run_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "design/toml.hpp"

namespace biasgrid {

bool RunDirectory::has_job() const {
  std::error_code ignored;
  return exists(job_file(), ignored);
}

Setting RunDirectory::read_job() const {
  if (!has_job()) bad_input("{}: is not a run directory, since it has no resolved/job.toml", path_.string());
  return read_toml(job_file());
}

void RunDirectory::write_job(const Job& job) const {
  const fs::path folder = job_file().parent_path();
  Setting settings = job.settings;
  anchor_endpoints(settings);
  for (Setting* file : file_settings(settings)) {
    // Named by content, so that the job before this one stays whole until the rename.
    const std::string bytes = read_file(file->path());
    const fs::path copy = fs::path("tables") / hash_text(bytes) / file->path().filename();
    make_folder((folder / copy).parent_path());
    if (!exists(folder / copy)) write_file(folder / copy, bytes);
    sync_folder(folder / "tables");
    file->value = copy.string();
  }
  make_folder(folder);
  write_file(job_file(), format_toml(settings));
  sync_folder(path_);
}

void RunDirectory::lock() {
  make_folder(path_);
  auto file = std::make_unique<File>(path_ / "lock", O_RDWR | O_CREAT);
  // The ranks of a killed launcher linger for a second or two.
  const double patience = now() + 4;
  while (flock(file->descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) {
      warn("{} cannot be locked ({}); start only one run in it at a time", path_.string(),
           std::strerror(errno));
      break;
    }
    if (now() > patience) bad_input("{}: another run is using this directory", path_.string());
    sleep_for(0.05);
  }
  lock_ = std::move(file);
}

}  // namespace biasgrid
