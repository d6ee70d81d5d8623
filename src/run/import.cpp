#include "run/import.hpp"

#include <fcntl.h>

#include <algorithm>

#include "analysis/recipe.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "design/recipe_file.hpp"
#include "design/toml.hpp"
#include "run/collection.hpp"
#include "run/import_source.hpp"
#include "run/pooled_columns.hpp"
#include "studies/study.hpp"
#include "table/output.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

/// An export's own score columns are made anew, not kept.
bool is_score_column(const std::string& name) {
  return name == "censored_bound" || name.starts_with("logit_") || name.starts_with("logprob_");
}

/// The file's `id` keeps its name in tables. A column that is named like a measure, as in an export, makes
/// way for it.
void name_columns(Setting& job) {
  Names measured;
  for (const auto& measure : recipe_of(job).section("measures").list())
    measured = measured + Names{measure.text_or("name", ""), measure.text_or("name", "") + "_status"};
  for (Setting& column : job.make("design").make("columns").items) {
    const std::string variable = column.value;
    const std::string field = variable.substr(variable.find('.') + 1);
    if (loose_name(field) != "id_in_file" && !position_of(measured, field)) continue;
    column = {.key = column.key, .where = column.where};
    column.set(position_of(measured, field) ? field + "_in_file" : field.substr(0, 2), variable);
  }
}

/// Writes the rows as the table of the factor `row`, and returns the job that goes with them.
Setting describe_import(const ImportRequest& request, const fs::path& rows_file) {
  Setting job = parse_toml("[factors]\nrow = { literal = true }\n[[steps]]\n", "import", {});
  job.set("name", request.file.stem().string());
  const ImportFormat& format = import_format(request.study);
  const bool is_any_table = request.study == "answers";
  if (!is_any_table) job.set("study", request.study);
  job.make("factors").make("row").set("file", rows_file.string());
  ImportSource source(import_format(request.study), request.file, request.columns);
  File rows(rows_file, O_WRONLY | O_CREAT);
  Table chunk;
  uint64_t count = 0;
  PooledColumns pooled_columns(source.roles());
  const auto flush = [&] {
    rows.append((rows.size() == 0 ? format_header(chunk, TextFormat::raw_csv) : "") +
                format_rows(chunk, TextFormat::raw_csv, 0, chunk.rows()));
    chunk = {};
  };
  Row row;
  for (Answer answer; source.next(row, answer);) {
    if (chunk.rows() == 4096) flush();
    chunk.add_row(Row{{"id", ++count}} + row);
    if (!format.condition_role.empty()) pooled_columns.add(row);
    if (job.make("models").find(source.model()) != nullptr) continue;
    Setting& model = job.make("models").make(source.model());
    if (chunk.find("model") != nullptr) model.make("when").set("row.model", source.model());
  }
  if (count == 0) bad_input("{}: has a header but no records", request.file.string());
  for (const auto& name : pooled_columns.found()) {
    warn("{}: rows that differ only in '{}' are pooled; if it is a condition, pass --column {}={}",
         request.file.string(), name, format.condition_role, name);
  }
  Names shown;
  for (const auto& name : chunk.column_names()) {
    if (name != "id" && name != "model" && name != "prompt" && (is_any_table || !is_score_column(name)))
      shown.push_back("row." + name);
  }
  flush();
  job.make("design").set("columns", shown);
  Setting& step = job.make("steps").items.at(0);
  step.set("name", format.step);
  step.set("prompt", position_of(source.roles(), "prompt") ? "{{row.prompt | optional}}" : format.prompt);
  if (format.describe != nullptr) format.describe(job, source.roles());
  job = changed(std::move(job), request.changes);
  if (is_any_table) name_columns(job);
  return job;
}

void write_journal(const ImportRequest& request, const Job& job, const Journal& journal) {
  if (job.factors.size() != 1 || job.grid().cells() != job.factors[0].size())
    bad_input("--set: an import has one sample of each row, and no other factor");
  JournalWriter writer(journal, {journal.start_attempt(), 0});
  std::map<std::pair<size_t, bool>, std::vector<Record>> pending;
  const auto flush = [&](std::pair<size_t, bool> key) {
    const Origin origin{.endpoint = "import", .model = job.models[key.first].name, .simulated = key.second};
    writer.append(encode_block(job, {0, key.first}, origin, pending[key]));
    pending.erase(key);
  };
  ImportSource source(import_format(request.study), request.file, request.columns);
  Row row;
  uint64_t cell = 0;
  for (Answer answer; source.next(row, answer); ++cell) {
    const auto model = job.find_model(source.model());
    if (!model || cell >= job.grid().cells())
      bad_input("{}: the file changed while it was read", request.file.string());
    const std::pair key(*model, source.simulated());
    pending[key].push_back({cell, std::exchange(answer, {})});
    if (pending[key].size() == 256) flush(key);
  }
  while (!pending.empty()) flush(pending.begin()->first);
  writer.sync();
}

void make_run(const ImportRequest& request, const fs::path& out) {
  const fs::path target = fs::weakly_canonical(fs::absolute(out));
  if (exists(target) && !(is_directory(target) && fs::is_empty(target))) {
    bad_input("{}: exists already; import into a new folder, or use `biasgrid reduce` on this one",
              out.string());
  }
  // The work is done in the nearest folder that exists, so that a bad file leaves nothing behind.
  fs::path base = target;
  while (!exists(base.parent_path())) base = base.parent_path();
  const RunDirectory staging(temporary_beside(base.has_filename() ? base : base.parent_path()));
  make_folder(staging.path());
  try {
    const auto job = make_job(describe_import(request, staging.path() / "rows.csv"));
    const Recipe checked(*job);
    write_journal(request, *job, staging.journal());
    staging.write_job(*job);
    fs::remove(staging.path() / "rows.csv");
    make_folder(target);
    // The job goes last, since it is what makes a folder a run directory.
    for (const char* part : {"journal", "resolved"}) fs::rename(staging.path() / part, target / part);
    sync_folder(target);
  } catch (...) {
    fs::remove_all(staging.path());
    throw;
  }
  fs::remove_all(staging.path());
}

}  // namespace

void import_answers(const ImportRequest& request, RunDirectory& directory, Parallel& parallel) {
  parallel.on_root([&] {
    static_cast<void>(import_format(request.study));
    make_run(request, directory.path());
  });
  Setting settings;
  parallel.together([&] { settings = directory.read_job(); });
  // Steps after the imported one are a helper's.
  try {
    if (settings.require("steps").items.size() > 1) collect_job(settings, directory, {}, parallel);
  } catch (const SharedError& error) {
    throw SharedError(
        error.status(),
        fmt::format("{}\nThe file is imported. To go on, with --set for any change: biasgrid run {} --out {}",
                    error.what(), directory.job_file().string(), directory.path().string()));
  }
}

}  // namespace biasgrid
