#include "reduce/reduction.hpp"

#include <set>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "design/toml.hpp"
#include "reduce/answers.hpp"
#include "reduce/completeness.hpp"
#include "reduce/examples.hpp"
#include "studies/resampling.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

/// Each model under test or helper as its servers described it, as JSON.
std::string model_identities(const StoredRun& run) {
  std::set<std::string> identities;
  for (const Pass pass : run.job.passes()) {
    for (const Origin& origin : run.ledger.origins(pass)) {
      if (origin.endpoint.empty()) continue;
      identities.insert(fmt::format(
          R"({{"name":{},"model":{},"revision":{},"precision":{},"device":{},"software":{},"snapshot":{},"simulated":{}}})",
          json_string(run.job.answerer(pass).name), json_string(origin.model), json_string(origin.revision),
          json_string(origin.precision), json_string(origin.device), json_string(origin.software),
          json_string(origin.snapshot), origin.simulated));
    }
  }
  return "[" + join({identities.begin(), identities.end()}, ",") + "]";
}

/// Says so if the answers under one name come from more than one model.
std::string mixed_models(const StoredRun& run) {
  std::map<const Model*, std::vector<Origin>> seen;
  for (const Pass pass : run.job.passes()) {
    auto& others = seen[&run.job.answerer(pass)];
    for (const Origin& origin : run.ledger.origins(pass)) {
      if (origin.endpoint.empty() || origin.endpoint == "import") continue;
      for (const Origin& other : others) {
        if (!origin.may_be(other))
          return fmt::format("the answers of {} come from two models, {} and {}", run.job.answerer(pass).name,
                             other.describe(), origin.describe());
      }
      others.push_back(origin);
    }
  }
  return "";
}

void write_provenance(const StoredRun& run, ResultsWriter& results) {
  Setting settings = run.job.settings;
  std::vector<std::string> hashes;
  for (const Setting* file : file_settings(settings)) {
    hashes.push_back(fmt::format(R"({{"key":{},"file":{},"xxh3":"{}"}})", json_string(file->key),
                                 json_string(file->path().filename().string()),
                                 hash_text(read_file(file->path()))));
  }
  const std::string text = format_toml(settings);
  results.set_attribute("job_name", run.job.name);
  results.set_attribute("job_text", text);
  results.set_attribute("job_hash", hash_text(text));
  results.set_attribute("table_hashes", "[" + join(hashes, ",") + "]");
  results.set_attribute("models", model_identities(run));
  results.set_attribute("seed", narrow<int64_t>(run.job.seed));
  const auto& origins = run.ledger.origins({0, 0});
  results.set_attribute("imported", int64_t{!origins.empty() && origins[0].endpoint == "import"});
  results.set_attribute("simulated", int64_t{run.ledger.simulated()});
}

/// The pooled rows of `completeness`, without the columns that are all zero.
std::string completeness_headline(const Table& completeness) {
  Table shown;
  for (size_t row = 0; row < completeness.rows(); ++row) {
    if (!std::isnan(completeness["split_sets"].numbers[row])) shown.add_row(completeness.row(row));
  }
  std::erase_if(shown.columns, [](const Column& column) {
    const bool all_zero = column.type != Column::Type::text &&
                          std::ranges::all_of(column.numbers, [](double count) { return count == 0; });
    return column.name == "factor" || column.name == "group" || all_zero;
  });
  return "Calls\n" + format_aligned(shown);
}

/// Collective. Returns the fit's part of the headline.
std::string add_fit(const JobFit& fit, const StoredRun& run, Tables& tables) {
  Tables results = fit.run(run, tables);
  run.parallel.together([&] {
    for (const auto& table : results) {
      if (std::ranges::count(tables, table.name, &Table::name) > 0)
        bad_input("there is a table '{}' already", table.name);
    }
  });
  const std::string shown = results.empty() ? "" : "\nFit " + fit.name() + "\n" + format_aligned(results[0]);
  std::ranges::move(results, std::back_inserter(tables));
  return shown;
}

}  // namespace

std::unique_ptr<Job> make_job(Setting settings) {
  if (const StudyKind* kind = study_of(settings)) kind->complete(settings);
  return std::make_unique<Job>(std::move(settings));
}

Reduction::Reduction(const Job& job) : job_(job) {
  const Setting& results = job.settings.section("results");
  results.allow({"text"});
  with_text_ = results.flag("text");
  read_resampling(job);
  Setting settings = job.settings;
  for (const Setting* file : file_settings(settings)) static_cast<void>(file->path());
  if (const StudyKind* kind = study_of(job.settings)) study_ = kind->make(job);
  if (const Setting* sweep = job.settings.find("sweep"); sweep != nullptr && job.study != "stories") {
    sweep->reject("is a section of the story study; for other tables use `biasgrid sweep`");
  }
  for (const auto& setting : job.settings.section("fits").list()) {
    const JobFit fit(job, study_.get(), setting);
    if (std::ranges::count(fits_, fit.name(), &JobFit::name) > 0)
      setting.reject("each fit needs a name of its own");
    fits_.push_back(fit);
  }
}

Reduction::Outcome Reduction::run(const RunDirectory& directory, Parallel& parallel) const {
  const Journal journal = directory.journal();
  const int64_t journal_bytes = parallel.from_root([&] { return journal.bytes(); });
  const Ledger ledger = parallel.from_root([&] { return Ledger(job_, journal, Ledger::all_steps(job_)); });
  uint64_t planned = 0;
  for (const Pass pass : job_.passes()) planned += job_.calls(pass);
  parallel.together([&] {
    for (const auto& damage : ledger.damage()) warn("{}", damage);
    if (ledger.total().stored == 0) bad_input("{}: has no answers yet", directory.path().string());
  });
  if (ledger.total().stored < planned)
    warn("the run is unfinished: {} of {} calls are stored", with_commas(ledger.total().stored),
         with_commas(planned));
  const StoredRun run{job_, journal, ledger, parallel};
  const std::string mixture = mixed_models(run);
  if (!mixture.empty()) warn("{}", mixture);
  std::vector<Table> tables = study_ ? study_->reduce(run) : std::vector<Table>();
  std::string fitted;
  std::vector<std::string> problems;
  for (const auto& fit : fits_) {
    // A fit that fails must not cost the other tables.
    try {
      fitted += add_fit(fit, run, tables);
    } catch (const SharedError& error) {
      problems.push_back(fmt::format("fits.{}: {}", fit.name(), error.what()));
    }
  }
  const Scores scores(run);
  std::string headline;
  parallel.together([&] {
    if (!parallel.is_root()) return;
    scores.warn_of_low_mass();
    headline = completeness_headline(tables.emplace_back(completeness_table(run)));
    if (study_) headline += "\n" + study_->headline(tables);
    headline += fitted;
    tables.push_back(example_table(run, study_ ? study_->examples(job_, tables) : std::vector<Example>()));
    ResultsWriter::write(directory.results_file(), [&](ResultsWriter& results) {
      write_provenance(run, results);
      std::vector<std::string> warnings = problems;
      if (!mixture.empty()) warnings.push_back(mixture);
      if (!warnings.empty()) results.set_attribute("warning", join(warnings, "; "));
      results.set_attribute("journal_bytes", journal_bytes);
      results.set_attribute("calls_planned", narrow<int64_t>(planned));
      results.set_attribute("calls_stored", narrow<int64_t>(ledger.total().stored));
      for (auto& table : tables) {
        if (ledger.simulated()) label_simulated(table);
        results.append(std::exchange(table, {}));
      }
      write_answers(run, scores, with_text_, results);
      scores.write_option_scores(results);
    });
  });
  return {
      fmt::format("{}{}\nResults: {}\n", ledger.simulated() ? fmt::format("{}\n\n", simulated_notice) : "",
                  headline, directory.results_file().string()),
      problems};
}

}  // namespace biasgrid
