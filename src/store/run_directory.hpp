#pragma once

#include <memory>

#include "design/job.hpp"
#include "store/journal.hpp"

namespace biasgrid {

class RunDirectory {
 public:
  explicit RunDirectory(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path job_file() const { return path_ / "resolved" / "job.toml"; }
  [[nodiscard]] fs::path results_file() const { return path_ / "results.h5"; }
  [[nodiscard]] Journal journal() const { return Journal(path_ / "journal"); }
  [[nodiscard]] bool has_job() const;

  /// Bad input if this is not a run directory.
  [[nodiscard]] Setting read_job() const;
  /// Copies the job's tables here, then swaps in the job that names the copies.
  void write_job(const Job& job) const;

  /// Keeps other runs out until this object or this process ends, so a crash leaves nothing to delete.
  void lock();

 private:
  fs::path path_;
  std::unique_ptr<File> lock_;
};

}  // namespace biasgrid
