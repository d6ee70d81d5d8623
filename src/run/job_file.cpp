#include "run/job_file.hpp"

#include <algorithm>

#include "analysis/recipe.hpp"
#include "base/log.hpp"
#include "design/prompt_check.hpp"
#include "design/recipe_file.hpp"
#include "design/toml.hpp"
#include "studies/study.hpp"

namespace biasgrid {

Setting changed(Setting job, const JobChanges& changes) {
  replace_models(job, changes.models);
  // The study and the file's name decide which recipe the other overrides apply to.
  std::vector<std::string> overrides = changes.overrides;
  const auto rest = std::ranges::stable_partition(overrides, [](const std::string& each) {
    return each.starts_with("study=") || each.starts_with("analysis=");
  });
  for (const auto& assignment : std::span(overrides.begin(), rest.begin())) apply_override(job, assignment);
  load_analysis(job, changes.analysis);
  for (const auto& assignment : rest) override_job(job, assignment);
  return job;
}

Setting read_job_file(const std::filesystem::path& path, const JobChanges& changes) {
  std::error_code ignored;
  return changed(read_toml(is_directory(path, ignored) ? path / "job.toml" : path), changes);
}

std::unique_ptr<Job> make_job(Setting settings) {
  if (const Study* study = study_of(settings); study != nullptr && study->complete != nullptr)
    study->complete(settings);
  return std::make_unique<Job>(std::move(settings));
}

void check_job(const Job& job) {
  const Recipe recipe(job);
  for (const auto& warning : recipe.warnings) warn("{}.", warning);
  check_prompts(job);
}

std::unique_ptr<Job> make_checked_job(Setting settings) {
  auto job = make_job(std::move(settings));
  check_job(*job);
  return job;
}

}  // namespace biasgrid
