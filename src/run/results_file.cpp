#include "run/results_file.hpp"

#include <map>
#include <utility>

#include <nlohmann/json.hpp>
#include "base/strings.hpp"
#include "design/recipe_file.hpp"
#include "design/toml.hpp"
#include "measure/views.hpp"

namespace biasgrid {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Each model under test or helper as its servers described it, as JSON.
std::string model_identities(const StoredRun& run) {
  std::map<std::string, Json> identities;
  for (const Pass pass : run.job.passes()) {
    for (const Origin& origin : run.ledger.origins(pass)) {
      if (origin.endpoint.empty()) continue;
      const Json identity{{"name", run.job.answerer(pass).name},
                          {"model", origin.model},
                          {"revision", origin.revision},
                          {"precision", origin.precision},
                          {"device", origin.device},
                          {"software", origin.software},
                          {"snapshot", origin.snapshot},
                          {"simulated", origin.simulated}};
      identities.emplace(dump(identity), identity);
    }
  }
  Json all = Json::array();
  for (const auto& [text, identity] : identities) all.push_back(identity);
  return dump(all);
}

void write_provenance(const StoredRun& run, ResultsWriter& results) {
  Setting settings = without_recipe(run.job.settings);
  Json hashes = Json::array();
  for (const Setting* file : file_settings(settings))
    hashes.push_back({{"key", file->key},
                      {"file", file->path().filename().string()},
                      {"xxh3", hash_text(read_file(file->path()))}});
  const std::string text = format_toml(settings);
  results.set_attribute("job_name", run.job.name);
  results.set_attribute("job_text", text);
  results.set_attribute("job_hash", hash_text(text));
  results.set_attribute("table_hashes", dump(hashes));
  results.set_attribute("models", model_identities(run));
  results.set_attribute("seed", narrow<int64_t>(run.job.seed));
  const auto& origins = run.ledger.origins({0, 0});
  results.set_attribute("imported", int64_t{!origins.empty() && origins[0].endpoint == "import"});
  results.set_attribute("simulated", int64_t{run.ledger.simulated()});
  results.set_attribute("calls_planned", narrow<int64_t>(planned_calls(run.job)));
  results.set_attribute("calls_stored", narrow<int64_t>(run.ledger.total().stored));
}

/// For a table that comes in chunks. Its text columns are stored as codes, but for the `uncoded` ones.
Catalog::Take chunk_writer(ResultsWriter& results, const Names& uncoded, bool is_simulated) {
  return [&results, uncoded, is_simulated](const Table& chunk) {
    ResultsWriter::Storage storage{.variable = uncoded};
    Table label{chunk.name};
    if (is_simulated)
      label.columns.emplace_back(text_column("simulated", {"true"})).codes.resize(chunk.rows());
    for (const Table* part : {&chunk, &std::as_const(label)}) {
      for (const auto& column : part->columns) {
        if (column.type == Column::Type::text && !position_of(uncoded, column.name))
          storage.coded.push_back(column.name);
      }
    }
    results.append(chunk, storage, label.columns);
  };
}

}  // namespace

void label_simulated(Table& table) {
  if (table.find("simulated") == nullptr) add_constant(table, "simulated", "true");
}

uint64_t planned_calls(const Job& job) {
  uint64_t planned = 0;
  for (const Pass pass : job.passes()) planned += job.calls(pass);
  return planned;
}

void write_results(const RunDirectory& directory, const Recipe& recipe, const Measured& measured,
                   Analysis& analysis, int64_t journal_bytes) {
  const StoredRun& run = measured.run;
  const bool is_simulated = run.ledger.simulated();
  ResultsWriter::write(directory.results_file(), [&](ResultsWriter& results) {
    write_provenance(run, results);
    results.set_attribute("recipe", format_toml(recipe.entries));
    results.set_attribute("stored_job_hash", hash_file(directory.job_file()));
    results.set_attribute("journal_bytes", journal_bytes);
    const Names warnings = analysis.problems + analysis.warnings;
    if (!warnings.empty()) results.set_attribute("warning", join(warnings, "; "));
    analysis.presentation.write(results);

    Table findings = analysis.presentation.findings;
    // A released job's fit may have that name already.
    while (find_table(analysis.tables, findings.name) != nullptr) findings.name += "_";
    analysis.tables.push_back(std::move(findings));
    const bool has_own_option_scores = find_table(analysis.tables, "option_scores") != nullptr;
    for (auto& table : analysis.tables) {
      if (is_simulated) label_simulated(table);
      results.append(std::exchange(table, {}));
    }

    const Names columns = CallTable::answer_columns(recipe.measures, run.ledger.has_censored()) +
                          (recipe.stores_text ? text_columns : Names());
    stream_answers(measured, columns, all_steps(run.job), chunk_writer(results, text_columns, is_simulated));
    Catalog views;
    add_views(views, recipe.measures, &measured);
    if (views.has("option_scores") && !has_own_option_scores)
      views.stream("option_scores", views["option_scores"].column_names(),
                   chunk_writer(results, {"option", "simulated"}, is_simulated));
  });
}

}  // namespace biasgrid
