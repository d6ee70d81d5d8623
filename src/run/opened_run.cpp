#include "run/opened_run.hpp"

#include "base/log.hpp"
#include "base/strings.hpp"
#include "run/job_file.hpp"
#include "store/resume.hpp"

namespace biasgrid {

OpenedRun::OpenedRun(Setting settings, RunDirectory& directory, const CollectionOptions& options,
                     Parallel& parallel)
    : directory_(directory), options_(options) {
  const Journal journal = directory.journal();
  std::unique_ptr<Job> stored;
  resumed_ = parallel.from_root([&] {
    if (!directory_.has_job()) return false;
    directory_.lock();
    stored = std::make_unique<Job>(stored_settings());
    return true;
  });
  if (resumed_) kept_ = parallel.from_root([&] { return models_to_keep(*stored, journal, settings); });
  parallel.together([&] {
    if (resumed_) {
      const Setting before = stored_settings();
      keep_history(before, settings);
      for (const auto& name : kept_)
        settings.make("models").items.push_back(before.require("models").require(name));
    }
    job_ = make_job(std::move(settings));
    if (!parallel.is_root()) return;
    check_job(*job_);
    const auto steps = job_->step_names();
    if (options_.step && !position_of(steps, *options_.step))
      bad_input("--step: unknown step '{}'{}", *options_.step, suggest(*options_.step, steps));
    if (stored) check_resumable(*stored, *job_, journal);
    if (!stored && !journal.files().empty())
      bad_input("{}: has a journal but no resolved/job.toml to check it against", directory_.path().string());
  });
  if (!kept_.empty()) note("The stored answers of {} stay in the results.", join(kept_, ", "));
}

Setting OpenedRun::stored_settings() const {
  Setting stored = directory_.read_job();
  if (options_.discard_step) discard_step(*options_.discard_step, directory_.journal(), stored);
  return stored;
}

bool OpenedRun::is_wanted(Pass pass) const { return !position_of(kept_, job_->models[pass.model].name); }

std::vector<Pass> OpenedRun::due_passes(const Ledger& ledger) const {
  std::vector<Pass> passes = job_->passes();
  std::erase_if(passes, [&](Pass pass) {
    const std::string& step = job_->steps[pass.step].name;
    return !is_wanted(pass) || options_.step.value_or(step) != step ||
           calls_due(*job_, ledger, pass, options_.selection) == 0;
  });
  return passes;
}

void OpenedRun::store() {
  if (!resumed_) {
    made_folder_ = !exists(directory_.path());
    directory_.lock();
    if (directory_.has_job())
      bad_input("{}: another run has just used this directory", directory_.path().string());
  }
  directory_.write_job(*job_);
}

void OpenedRun::undo() const {
  const Journal journal = directory_.journal();
  if (resumed_ || !made_folder_ || journal.bytes() > 0) return;
  std::error_code ignored;
  for (const char* part : {"resolved", "journal", "lock"}) fs::remove_all(directory_.path() / part, ignored);
  fs::remove(directory_.path(), ignored);
}

}  // namespace biasgrid
