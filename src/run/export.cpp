#include "run/export.hpp"

#include <algorithm>
#include <utility>

#include "analysis/recipe.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "design/recipe_file.hpp"
#include "design/toml.hpp"
#include "estimate/input.hpp"
#include "measure/views.hpp"
#include "run/results_file.hpp"

namespace biasgrid {
namespace {

/// Ends the reading of a table at `--limit`.
struct Enough : std::exception {};

class Printer {
 public:
  Printer(const ExportRequest& request, const std::function<void(std::string_view)>& write)
      : request_(request), write_(write) {}

  void operator()(const Table& chunk) {
    constexpr size_t rows_at_once = 4096;
    Rows rows = all_rows(chunk);
    for (const auto& [name, values] : request_.where) {
      if (chunk.find(name) == nullptr)
        bad_input("--where: {} has no column '{}'{}", request_.table, name,
                  suggest(name, chunk.column_names()));
      std::erase_if(rows, [&, &column = chunk[name]](uint32_t row) {
        return std::ranges::none_of(
            values, [&](const std::string& value) { return is_same_level(value, column.format(row)); });
      });
    }
    rows.resize(std::min<uint64_t>(rows.size(), request_.limit - printed_));
    printed_ += rows.size();
    if (!std::exchange(started_, true)) write_(format_header(chunk, request_.format));
    const Table some = rows.size() < chunk.rows() ? take_rows(chunk, rows) : Table();
    const Table& shown = rows.size() < chunk.rows() ? some : chunk;
    for (size_t row = 0; row < shown.rows(); row += rows_at_once)
      write_(format_rows(shown, request_.format, row, std::min(shown.rows(), row + rows_at_once)));
    if (printed_ == request_.limit) throw Enough();
  }

  [[nodiscard]] bool has_printed() const { return printed_ > 0; }

 private:
  uint64_t printed_ = 0;
  const ExportRequest& request_;
  const std::function<void(std::string_view)>& write_;
  bool started_ = false;
};

/// The stored job, with the recipe and the study's settings that made its results, since `reduce` may have
/// been given others. So `cells` is what the estimates saw.
Setting job_as_reduced(const RunDirectory& directory) {
  Setting job = directory.read_job();
  if (!exists(directory.results_file())) return job;
  std::optional<ResultsReader> results;
  try {
    results.emplace(directory.results_file());
  } catch (const Error&) {
    return job;  // the journal is the truth, and its answers are never held back
  }
  if (results->text("stored_job_hash") != hash_file(directory.job_file())) return job;
  const std::string source = directory.results_file().string();
  const Setting reduced = parse_toml(results->text("job_text"), source, {});
  job = without_recipe(std::move(job));
  std::erase_if(job.items,
                [](const Setting& entry) { return entry.name == "fits" || entry.name == "design"; });
  if (const Setting* section = reduced.find(job.text_or("study", ""))) job.make(section->name) = *section;
  Setting& recipe = job.make("analysis") = parse_toml(results->text("recipe"), source, {});
  recipe.name = "analysis";
  recipe.set("replaces", job.text_or("study", ""));
  return job;
}

void export_from_journal(const RunDirectory& directory, const ExportRequest& request, Printer& printer) {
  const Job job(job_as_reduced(directory));
  const Journal journal = directory.journal();
  const Ledger ledger(job, journal, Ledger::all_steps(job));
  for (const auto& damage : ledger.damage()) warn("{}", damage);
  if (ledger.simulated()) note("{}", simulated_notice);
  Steps steps = all_steps(job);
  if (request.step)
    steps = {Setting{.kind = Setting::Kind::text, .where = "--step", .value = *request.step}.choice(
        job.step_names())};

  Serial alone;
  const StoredRun run{job, journal, ledger, alone};
  const Measures measures = read_measures(job, recipe_of(job.settings));
  const Measured measured(run, measures);
  const auto print_chunk = [&](const Table& chunk) {
    if (!ledger.simulated()) {
      printer(chunk);
      return;
    }
    Table labelled = chunk;
    label_simulated(labelled);
    printer(labelled);
  };
  if (request.table == "cells") {
    Catalog views;
    add_views(views, measures, &measured);
    views.stream("cells", CallTable::cell_columns(measures), print_chunk);
  } else {
    stream_answers(measured,
                   CallTable::answer_columns(measures, ledger.has_censored()) + text_columns +
                       (request.provenance ? provenance_columns : Names()),
                   steps, print_chunk);
  }
}

void export_rows(const ExportRequest& request, Printer& printer,
                 const std::function<void(std::string_view)>& write) {
  const RunDirectory directory(request.source);
  const bool is_file = is_regular_file(request.source);
  if (!is_file && (request.table == "answers" || !directory.has_job() ||
                   (request.table == "cells" && !exists(directory.results_file())))) {
    export_from_journal(directory, request, printer);
    return;
  }
  const ResultsReader results(is_file ? request.source : directory.results_file());
  Names tables = results.tables();
  if (!is_file && !position_of(tables, "cells")) {
    if (request.table == "cells") {
      export_from_journal(directory, request, printer);
      return;
    }
    tables.insert(std::ranges::lower_bound(tables, "cells"), "cells");
  }
  if (results.number("simulated") == 1) note("{}", simulated_notice);
  if (!is_file && results.number("journal_bytes") != directory.journal().bytes())
    warn("the journal has changed since these results were made; `biasgrid reduce` brings them up to date");
  if (request.table.empty()) {
    write(join(tables, "\n") + "\n");
    return;
  }
  if (!position_of(tables, request.table))
    bad_input("{}: no table '{}'{}", request.source.string(), request.table, suggest(request.table, tables));
  constexpr size_t chunk_rows = 262144;
  const size_t rows = results.rows(request.table);
  for (size_t row = 0; row == 0 || row < rows; row += chunk_rows)
    printer(results.read(request.table, row, std::min(rows, row + chunk_rows)));
}

}  // namespace

void export_table(const ExportRequest& request, const std::function<void(std::string_view)>& write) {
  Printer printer(request, write);
  try {
    export_rows(request, printer, write);
  } catch (const Enough&) {
    return;
  }
  if (!request.where.empty() && !printer.has_printed()) warn("no row meets --where");
}

}  // namespace biasgrid
