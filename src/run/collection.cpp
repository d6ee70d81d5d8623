#include "run/collection.hpp"

#include <algorithm>

#include <cmath>
#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "mpi/collect_step.hpp"
#include "run/servers.hpp"
#include "store/timings.hpp"

namespace biasgrid {
namespace {

class Collection {
 public:
  Collection(const Setting& settings, RunDirectory& directory, const CollectionOptions& options,
             Parallel& parallel)
      : opened_(settings, directory, options, parallel),
        job_(opened_.job()),
        directory_(directory),
        journal_(directory.journal()),
        options_(options),
        parallel_(parallel) {}

  void run() {
    read_ledger();
    const auto passes = parallel_.from_root([&] { return opened_.due_passes(ledger_); });
    for (const auto& damage : ledger_.damage()) {
      if (!passes.empty()) warn("{}", damage);
    }
    parallel_.on_root([&] { check_kinds(); });
    if (passes.empty()) note("Every call is stored already, so no endpoint is called.");
    Servers servers(parallel_, parallel_.from_root([&] { return ledger_.total().stored == 0; }),
                    parallel_.from_root([&] { return ledger_.simulated(); }));
    std::vector<std::vector<size_t>> due(job_.steps.size());
    std::vector<std::map<std::string, ServedModel>> served(due.size());
    for (const Pass pass : passes) {
      if (connect(servers, job_.answerer(pass), served[pass.step])) due[pass.step].push_back(pass.model);
    }
    parallel_.on_root([&] { opened_.store(); });
    if (!passes.empty()) collect(due, served);
    parallel_.on_root([&] { check_finished(); });
  }

 private:
  void read_ledger() {
    parallel_.on_root([&] { ledger_ = Ledger(job_, journal_); });
  }

  [[nodiscard]] std::vector<Origin> earlier_origins(const Model& answerer) const {
    std::vector<Origin> origins;
    for (const Pass pass : job_.passes()) {
      if (!parallel_.is_root() || &job_.answerer(pass) != &answerer) continue;
      origins.insert(origins.end(), ledger_.origins(pass).begin(), ledger_.origins(pass).end());
    }
    return origins;
  }

  /// False if the model's servers are all down, which must not keep the other models waiting.
  bool connect(Servers& servers, const Model& answerer, std::map<std::string, ServedModel>& served) {
    try {
      if (!served.contains(answerer.name))
        served.emplace(answerer.name, servers.connect(answerer, earlier_origins(answerer)));
      return true;
    } catch (const SharedError& error) {
      if (error.status() != ExitStatus::work_left || !opened_.is_resumed()) throw;
      outcome_ = {error.status(), error.what()};
      return false;
    }
  }

  /// A finished run asks no server what it serves, but an endpoint's scheme can show that it is another
  /// model.
  void check_kinds() const {
    for (const Pass pass : job_.passes()) {
      const Model& model = job_.answerer(pass);
      for (const Address& address : model.endpoints) {
        for (const Origin& origin : ledger_.origins(pass)) {
          if (!origin.endpoint.empty() && !model.has_default_endpoint &&
              address.scheme == (origin.simulated ? Address::Scheme::local : Address::Scheme::simulator)) {
            bad_input("{} is {} in this run, but {} is not. Answers of two models cannot share one name",
                      model.name, origin.describe(), address.url);
          }
        }
      }
    }
  }

  void collect(const std::vector<std::vector<size_t>>& due,
               std::vector<std::map<std::string, ServedModel>>& served) {
    const uint32_t attempt = parallel_.from_root([&] { return journal_.start_attempt(); });
    JournalWriter writer(journal_, {attempt, narrow<uint32_t>(parallel_.rank())});
    bool has_collected = false;
    for (size_t step = 0; step < due.size() && !outcome_.stops_all; ++step) {
      if (due[step].empty()) continue;
      const bool is_later = std::exchange(has_collected, true);
      if (is_later) read_ledger();
      for (const size_t model : is_later ? due[step] : std::vector<size_t>()) {
        const Model& answerer = job_.answerer({step, model});
        // Hours may have passed since its servers said what they serve.
        for (auto& server : served[step].at(answerer.name).servers) server.assumed = true;
        pin_snapshot(served[step].at(answerer.name).servers,
                     parallel_.from_root([&] { return earlier_origins(answerer); }));
      }
      const double start = now();
      const StepOutcome outcome = collect_step(
          {job_, step, due[step], served[step], journal_, writer, options_.selection, options_.lease_timeout},
          ledger_, parallel_);
      if (parallel_.is_root() && outcome.calls > 0)
        note_timing(directory_, {job_.steps[step].name, outcome.calls, now() - start});
      if (outcome.status != ExitStatus::done && (outcome.stops_all || outcome_.status != ExitStatus::failure))
        outcome_ = outcome;
    }
    read_ledger();
  }

  /// The journal has the last word on what is left, whatever the workers reported.
  void check_finished() const {
    // A wrong key or model is bad input only while there is nothing to continue.
    const bool is_bad_start =
        outcome_.status == ExitStatus::bad_input && (ledger_.total().stored == 0 || outcome_.stops_all);
    if (is_bad_start) opened_.undo();
    if (is_bad_start || outcome_.status == ExitStatus::failure) throw Error(outcome_.status, outcome_.reason);
    uint64_t left = 0;
    for (const Pass pass : job_.passes()) {
      if (!opened_.is_wanted(pass)) continue;
      const Ledger::Counts counts = ledger_.counts(pass);
      const uint64_t due = calls_due(job_, ledger_, pass, {.share = options_.selection.share});
      if (due == 0 && counts.failed == counts.stored && counts.stored > 0) report_all_failed(pass);
      left += due;
    }
    if (left == 0 && (outcome_.status == ExitStatus::done || !options_.selection.retry_failed)) return;
    const std::string reason = !outcome_.reason.empty() ? outcome_.reason
                               : options_.step          ? "other steps are not done"
                                                        : "the journal lacks some answers";
    throw Error(
        ExitStatus::work_left,
        fmt::format("{}. {} calls are left; `biasgrid run` continues from here.", reason, with_commas(left)));
  }

  [[noreturn]] void report_all_failed(Pass pass) const {
    const Ledger located(job_, journal_, {pass.step});
    uint64_t cell = 0;
    while (!located.has(pass, cell)) ++cell;
    const Location location = located.locate(pass, cell);
    fail("every call of the step '{}' for {} failed: {}. --retry-failed sends them again",
         job_.steps[pass.step].name, job_.models[pass.model].name,
         excerpt(journal_.read({&location, 1})[0].error, 300));
  }

  OpenedRun opened_;
  const Job& job_;
  const RunDirectory& directory_;
  Journal journal_;
  const CollectionOptions& options_;
  Parallel& parallel_;
  /// On the root only.
  Ledger ledger_;
  StepOutcome outcome_;
};

}  // namespace

void collect_job(const Setting& settings, RunDirectory& directory, const CollectionOptions& options,
                 Parallel& parallel) {
  const StopSignals signals;
  // Outside a step a rank may rightly be busy for long, so this bound is generous.
  parallel.limit_waiting(120 * options.lease_timeout);
  Collection(settings, directory, options, parallel).run();
  // A piece of a reduction takes as long as it takes, and a busy rank is not a lost one.
  parallel.limit_waiting(HUGE_VAL);
}

}  // namespace biasgrid
