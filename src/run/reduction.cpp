#include "run/reduction.hpp"

#include <map>

#include "analysis/execute.hpp"
#include "analysis/present.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "design/recipe_file.hpp"
#include "design/toml.hpp"
#include "report/report.hpp"
#include "report/summary.hpp"
#include "run/results_file.hpp"
#include "store/resume.hpp"

namespace biasgrid {
namespace {

/// Says so if the answers under one name come from more than one model.
Names mixed_models(const StoredRun& run) {
  std::map<const Model*, std::vector<Origin>> seen;
  for (const Pass pass : run.job.passes()) {
    auto& others = seen[&run.job.answerer(pass)];
    for (const Origin& origin : run.ledger.origins(pass)) {
      if (origin.endpoint.empty() || origin.endpoint == "import") continue;
      for (const Origin& other : others) {
        if (!origin.may_be(other))
          return {fmt::format("the answers of {} come from two models, {} and {}",
                              run.job.answerer(pass).name, other.describe(), origin.describe())};
      }
      others.push_back(origin);
    }
  }
  return {};
}

/// For a file from before recipes: what today's recipe says of its tables.
Presentation present_stored(const ResultsReader& results, const fs::path& path) {
  const Setting job = parse_toml(results.text("job_text"), path.string(), {});
  const Setting recipe = recipe_of(job);
  Catalog catalog;
  for (const auto& name : results.tables())
    catalog.add_view(name, [&results, name] { return results.read(name, 0, results.rows(name)); }, nullptr);
  const std::string warning = results.text("warning");
  return present({job, recipe, catalog, results.number("imported") == 1, results.number("simulated") == 1,
                  results.text("program_version")},
                 warning.empty() ? Names() : Names{warning});
}

fs::path write_report(const RunDirectory& directory) {
  const ResultsReader results(directory.results_file());
  const auto stored = Presentation::read(results);
  return report::write_report(results, stored ? *stored : present_stored(results, directory.results_file()),
                              directory.path());
}

}  // namespace

Reduced reduce_run(const RunDirectory& directory, const JobChanges& changes, Parallel& parallel) {
  std::unique_ptr<Job> job;
  std::optional<Recipe> recipe;
  parallel.together([&] {
    job = make_job(changed(directory.read_job(), changes));
    recipe.emplace(*job, Recipe::Checking::stored_job);
    if (!changes.empty() && parallel.is_root())
      check_resumable(Job(directory.read_job()), *job, directory.journal());
  });
  const Journal journal = directory.journal();
  const int64_t journal_bytes = parallel.from_root([&] { return journal.bytes(); });
  const Ledger ledger = parallel.from_root([&] { return Ledger(*job, journal, Ledger::all_steps(*job)); });
  parallel.together([&] {
    for (const auto& damage : ledger.damage()) warn("{}", damage);
    if (ledger.total().stored == 0) bad_input("{}: has no answers yet", directory.path().string());
  });
  if (ledger.total().stored < planned_calls(*job))
    warn("the run is unfinished: {} of {} calls are stored", with_commas(ledger.total().stored),
         with_commas(planned_calls(*job)));

  const StoredRun run{*job, journal, ledger, parallel};
  Measured measured(run, recipe->measures);
  Analysis analysis = execute(*recipe, measured, mixed_models(run));
  Reduced reduced{.problems = analysis.problems};
  parallel.on_root([&] {
    for (const auto& warning : analysis.presentation.notes_of("warning")) {
      if (!position_of(analysis.problems, warning.substr(0, warning.size() - 1))) warn("{}", warning);
    }
    write_results(directory, *recipe, measured, analysis, journal_bytes);
    reduced.summary = fmt::format("{}{}\nResults: {}\nReport: {}\n",
                                  ledger.simulated() ? fmt::format("{}\n\n", simulated_notice) : "",
                                  report::summary_text(analysis.presentation),
                                  directory.results_file().string(), write_report(directory).string());
  });
  return reduced;
}

std::optional<fs::path> report_current_results(const RunDirectory& directory) {
  if (!exists(directory.results_file())) return std::nullopt;
  if (directory.has_job() &&
      ResultsReader(directory.results_file()).number("journal_bytes") != directory.journal().bytes())
    return std::nullopt;
  return write_report(directory);
}

}  // namespace biasgrid
