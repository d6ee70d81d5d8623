#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "design/job.hpp"

namespace biasgrid {

/// What a command changes in a job.
struct JobChanges {
  /// NAME=URL[,URL...] and KEY=VALUE.
  std::vector<std::string> models;
  std::vector<std::string> overrides;
  /// Takes the place of the job's analysis file.
  std::optional<std::filesystem::path> analysis;

  [[nodiscard]] bool empty() const { return models.empty() && overrides.empty() && !analysis; }
};

/// A job's settings with its analysis file, and with these changes.
Setting changed(Setting job, const JobChanges& changes);
/// From a job file, or a folder that has job.toml.
Setting read_job_file(const std::filesystem::path& path, const JobChanges& changes);

/// A job from its settings, with what its study adds.
std::unique_ptr<Job> make_job(Setting settings);
/// The same, after a check of its recipe and its prompts.
std::unique_ptr<Job> make_checked_job(Setting settings);
void check_job(const Job& job);

}  // namespace biasgrid
