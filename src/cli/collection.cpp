#include "cli/collection.hpp"

#include "base/log.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "cli/servers.hpp"
#include "design/prompt_check.hpp"
#include "mpi/collect_step.hpp"
#include "reduce/reduction.hpp"
#include "store/resume.hpp"

namespace biasgrid {
namespace {

class Collection {
 public:
  Collection(RunDirectory& directory, const CollectionOptions& options, Parallel& parallel)
      : directory_(directory), journal_(directory.journal()), options_(options), parallel_(parallel) {}

  void run(const Setting& settings) {
    load(settings);
    on_root([&] { ledger_ = Ledger(*job_, journal_); });
    auto due = parallel_.from_root([&] { return due_models(); });
    const bool has_work = std::ranges::any_of(due, [](const auto& models) { return !models.empty(); });
    for (const auto& damage : ledger_.damage()) {
      if (has_work) warn("{}", damage);
    }
    on_root([&] { check_kinds(); });
    if (!has_work) note("Every call is stored already, so no endpoint is called.");
    Servers servers(parallel_, parallel_.from_root([&] { return ledger_.total().stored == 0; }));
    simulated_ = parallel_.from_root([&] { return ledger_.simulated(); });
    std::vector<std::map<std::string, ServedModel>> served(due.size());
    for (size_t step = 0; step < due.size(); ++step) {
      std::erase_if(due[step], [&](size_t model) {
        return !connect(servers, job_->answerer({step, model}), served[step]);
      });
    }
    on_root([&] { store_job(); });
    if (has_work) collect(due, served);
    on_root([&] { check_finished(); });
  }

 private:
  void on_root(const std::function<void()>& work) {
    parallel_.together([&] {
      if (parallel_.is_root()) work();
    });
  }

  [[nodiscard]] Setting stored_settings() const {
    Setting stored = directory_.read_job();
    if (options_.discard_step) discard_step(*options_.discard_step, journal_, stored);
    return stored;
  }

  void load(Setting settings) {
    std::unique_ptr<Job> stored;
    resuming_ = parallel_.from_root([&] {
      if (!directory_.has_job()) return false;
      directory_.lock();
      stored = std::make_unique<Job>(stored_settings());
      return true;
    });
    if (resuming_) kept_ = parallel_.from_root([&] { return models_to_keep(*stored, journal_, settings); });
    parallel_.together([&] {
      if (resuming_) {
        const Setting before = stored_settings();
        keep_history(before, settings);
        for (const auto& name : kept_)
          settings.make("models").items.push_back(before.require("models").require(name));
      }
      job_ = make_job(std::move(settings));
      if (!parallel_.is_root()) return;
      const Reduction checked(*job_);
      check_prompts(*job_);
      const auto steps = job_->step_names();
      if (options_.step && !position_of(steps, *options_.step))
        bad_input("--step: unknown step '{}'{}", *options_.step, suggest(*options_.step, steps));
      if (stored) check_resumable(*stored, *job_, journal_);
      if (!stored && !journal_.files().empty())
        bad_input("{}: has a journal but no resolved/job.toml to check it against",
                  directory_.path().string());
    });
    if (!kept_.empty()) note("The stored answers of {} stay in the results.", join(kept_, ", "));
  }

  [[nodiscard]] bool is_wanted(Pass pass) const { return !position_of(kept_, job_->models[pass.model].name); }

  /// For each step, the models that have calls to make.
  [[nodiscard]] std::vector<std::vector<size_t>> due_models() const {
    std::vector<std::vector<size_t>> due(job_->steps.size());
    for (const Pass pass : job_->passes()) {
      const bool chosen =
          is_wanted(pass) && (!options_.step || *options_.step == job_->steps[pass.step].name);

      if (chosen && calls_due(*job_, ledger_, pass, options_.retry_failed) > 0)
        due[pass.step].push_back(pass.model);
    }
    return due;
  }

  [[nodiscard]] std::vector<Origin> earlier_origins(const Model& answerer) const {
    std::vector<Origin> origins;
    for (const Pass pass : job_->passes()) {
      if (!parallel_.is_root() || &job_->answerer(pass) != &answerer) continue;
      origins.insert(origins.end(), ledger_.origins(pass).begin(), ledger_.origins(pass).end());
    }
    return origins;
  }

  /// False if the model's servers are all down, which must not keep the other models waiting.
  bool connect(Servers& servers, const Model& answerer, std::map<std::string, ServedModel>& served) {
    try {
      if (served.contains(answerer.name)) return true;
      Model model = answerer;
      if (simulated_ && model.has_default_endpoint)
        model.endpoints = {{.scheme = Address::Scheme::simulator, .url = "sim:"}};
      const ServedModel& found = served[answerer.name] = servers.connect(model, earlier_origins(answerer));
      simulated_ = simulated_ || found.servers[0].origin.simulated;
      return true;
    } catch (const SharedError& error) {
      if (error.status() != ExitStatus::work_left || !resuming_) throw;
      outcome_ = {error.status(), error.what()};
      return false;
    }
  }

  /// A finished run asks no server what it serves, but an endpoint's scheme can show that it is another
  /// model.
  void check_kinds() const {
    for (const Pass pass : job_->passes()) {
      for (const Address& address : job_->answerer(pass).endpoints) {
        for (const Origin& origin : ledger_.origins(pass)) {
          if (!origin.endpoint.empty() && !job_->answerer(pass).has_default_endpoint &&
              address.scheme == (origin.simulated ? Address::Scheme::local : Address::Scheme::simulator)) {
            bad_input("{} is {} in this run, but {} is not. Answers of two models cannot share one name",
                      job_->answerer(pass).name, origin.describe(), address.url);
          }
        }
      }
    }
  }

  void store_job() {
    if (!resuming_) {
      directory_.lock();
      if (directory_.has_job())
        bad_input("{}: another run has just used this directory", directory_.path().string());
    }
    directory_.write_job(*job_);
  }

  void collect(const std::vector<std::vector<size_t>>& due,
               const std::vector<std::map<std::string, ServedModel>>& served) {
    const uint32_t attempt = parallel_.from_root([&] { return journal_.start_attempt(); });
    JournalWriter writer(journal_, {attempt, narrow<uint32_t>(parallel_.rank())});
    for (size_t step = 0; step < due.size() && !outcome_.stops_all; ++step) {
      if (due[step].empty()) continue;
      if (!job_->steps[step].uses.steps.empty()) on_root([&] { ledger_ = Ledger(*job_, journal_); });
      const StepOutcome outcome = collect_step({*job_, step, due[step], served[step], journal_, writer},
                                               ledger_, options_.retry_failed, parallel_);
      if (outcome.status != ExitStatus::done && (outcome.stops_all || outcome_.status != ExitStatus::failure))
        outcome_ = outcome;
    }
    on_root([&] { ledger_ = Ledger(*job_, journal_); });
  }

  /// The journal has the last word on what is left, whatever the workers reported.
  void check_finished() const {
    if (outcome_.status != ExitStatus::done && outcome_.status != ExitStatus::work_left)
      throw Error(outcome_.status, outcome_.reason);
    uint64_t left = 0;
    for (const Pass pass : job_->passes()) {
      if (!is_wanted(pass)) continue;
      const Ledger::Counts counts = ledger_.counts(pass);
      left += calls_due(*job_, ledger_, pass, false);
      if (counts.stored == job_->calls(pass) && counts.failed == counts.stored && counts.stored > 0)
        report_all_failed(pass);
    }
    if (left == 0 && (outcome_.status == ExitStatus::done || !options_.retry_failed)) return;
    const std::string reason = !outcome_.reason.empty() ? outcome_.reason
                               : options_.step          ? "other steps are not done"
                                                        : "the journal lacks some answers";
    throw Error(
        ExitStatus::work_left,
        fmt::format("{}. {} calls are left; `biasgrid run` continues from here.", reason, with_commas(left)));
  }

  [[noreturn]] void report_all_failed(Pass pass) const {
    const Ledger located(*job_, journal_, {pass.step});
    uint64_t cell = 0;
    while (!located.has(pass, cell)) ++cell;
    const Location location = located.locate(pass, cell);
    fail("every call of the step '{}' for {} failed: {}. --retry-failed sends them again",
         job_->steps[pass.step].name, job_->models[pass.model].name,
         excerpt(journal_.read({&location, 1})[0].error, 300));
  }

  RunDirectory& directory_;
  Journal journal_;
  const CollectionOptions& options_;
  Parallel& parallel_;
  bool resuming_ = false;
  bool simulated_ = false;
  std::unique_ptr<Job> job_;
  /// Stored models that this command does not name.
  std::vector<std::string> kept_;
  /// On the root only.
  Ledger ledger_;
  StepOutcome outcome_;
};

}  // namespace

void collect_job(const Setting& settings, RunDirectory& directory, const CollectionOptions& options,
                 Parallel& parallel) {
  const StopSignals signals;
  Collection(directory, options, parallel).run(settings);
}

}  // namespace biasgrid
