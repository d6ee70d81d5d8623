#include "cli/job_arguments.hpp"

#include "design/toml.hpp"
#include "reduce/reduction.hpp"
#include "store/resume.hpp"

namespace biasgrid {

Setting read_job_argument(const Arguments& arguments) {
  const fs::path path = arguments["JOB"];
  std::error_code ignored;
  Setting settings = read_toml(is_directory(path, ignored) ? path / "job.toml" : path);
  replace_models(settings, arguments.all("model"));
  for (const auto& assignment : arguments.all("set")) apply_override(settings, assignment);
  return settings;
}

void reduce_and_print(const RunDirectory& directory, const std::vector<std::string>& overrides,
                      Parallel& parallel) {
  std::unique_ptr<Job> job;
  std::optional<Reduction> reduction;
  parallel.together([&] {
    Setting settings = directory.read_job();
    for (const auto& assignment : overrides) apply_override(settings, assignment);
    job = make_job(std::move(settings));
    reduction.emplace(*job);
    if (!overrides.empty() && parallel.is_root())
      check_resumable(Job(directory.read_job()), *job, directory.journal());
  });
  const std::string headline = reduction->run(directory, parallel);
  parallel.together([&] { print(parallel.is_root() ? headline : ""); });
}

}  // namespace biasgrid
