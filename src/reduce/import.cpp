#include "reduce/import.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "design/toml.hpp"
#include "reduce/pooled_columns.hpp"
#include "reduce/reduction.hpp"
#include "table/output.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

const std::string default_model = "imported";

/// A user's file, read record by record into roles.
class Source {
 public:
  Source(const ImportFormat& format, const ImportRequest& request)
      : format_(format), reader_(RecordReader::open(request.file)) {
    std::vector<std::string> roles = format.required;
    roles.insert(roles.end(), format.optional.begin(), format.optional.end());
    for (const auto& [role, name] : request.columns) {
      if (!position_of(roles, role)) bad_input("--column: unknown role '{}'{}", role, suggest(role, roles));
      columns_[role] = reader_->require_column(name);
    }
    for (const auto& role : roles) {
      const auto column = reader_->find_column(role);
      if (column && !columns_.contains(role) && !is_taken(*column)) columns_[role] = *column;
      if (!columns_.contains(role) && position_of(format.required, role)) {
        bad_input("{}: no column '{}'; name it with --column {}=NAME. The columns are: {}", reader_->path(),
                  role, role, excerpt(join(reader_->columns(), ", "), 400));
      }
    }
    for (size_t column = 0; column < reader_->columns().size(); ++column) {
      if (is_taken(column)) continue;
      // An extra column must not pass for a role, or for the row's number.
      std::string name = reader_->columns()[column];
      if (find_loosely(roles, name) || loose_name(name) == "id" || loose_name(name) == "row")
        name += "_in_file";
      extras_.emplace_back(name, column);
    }
  }

  [[nodiscard]] std::vector<std::string> roles() const {
    std::vector<std::string> present;
    present.reserve(columns_.size());
    for (const auto& [role, column] : columns_) present.push_back(role);
    return present;
  }

  /// The record's roles but the answer's, then its other columns. False at the end.
  bool next(Row& row, Answer& answer) {
    if (!reader_->next(fields_)) return false;
    ImportedRecord record;
    for (const auto& [role, column] : columns_) record[role] = fields_[column];
    try {
      answer = format_.read(record);
      unify_spelling(record);
      keep_status(answer);
      if (field("step") != step_.value_or(field("step")))
        bad_input("the file holds several steps; export one with --step");
      step_ = field("step");
    } catch (const Error& error) {
      bad_input("{}: {}", reader_->where(), error.what());
    }
    row.clear();
    for (const auto& [role, value] : record) {
      if (!position_of(format_.answer_roles, role)) row.emplace_back(role, value);
    }
    for (const auto& [name, column] : extras_) row.emplace_back(name, fields_[column]);
    return true;
  }

  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] bool simulated() const { return field("simulated") == "true"; }

 private:
  [[nodiscard]] bool is_taken(size_t column) const {
    return std::ranges::any_of(columns_, [&](const auto& entry) { return entry.second == column; });
  }

  [[nodiscard]] std::string field(std::string_view name) const {
    const auto column = position_of(reader_->columns(), name);
    return column ? ascii_lower(fields_[*column]) : "";
  }

  /// So that an exported `answers` table comes back as it was.
  void keep_status(Answer& answer) const {
    const auto status = position_of(status_names, field("status"));
    if (status && *status != 0) answer.status = static_cast<Status>(*status);
  }

  /// "Labor" and "labor" are one group, spelled as it first was.
  void unify_spelling(ImportedRecord& record) {
    for (auto& [role, value] : record) {
      if (role == "model" || position_of(format_.group_roles, role)) value = usual_spelling(role, value);
    }
    model_ = record.contains("model") ? record["model"] : default_model;
    if (model_.empty() || model_ == pooled)
      bad_input("a model cannot be empty or called 'all', which marks pooled rows");
  }

  const std::string& usual_spelling(const std::string& role, const std::string& value) {
    const auto [entry, is_new] = spellings_.try_emplace(role + fold_case(value), value);
    if (is_new && role != "model") {
      const std::string& alike =
          letters_.try_emplace(role + replace_all(loose_name(value), "_", ""), value).first->second;
      if (alike != value)
        warn("{}: the {} '{}' is kept apart from '{}'", reader_->where(), role, excerpt(value),
             excerpt(alike));
    }
    return entry->second;
  }

  const ImportFormat& format_;
  std::unique_ptr<RecordReader> reader_;
  std::map<std::string, size_t> columns_;
  std::vector<std::pair<std::string, size_t>> extras_;
  std::vector<std::string> fields_;
  StringMap<std::string> spellings_;
  StringMap<std::string> letters_;
  std::string model_;
  std::optional<std::string> step_;
};

/// An export's own score columns are made anew, not kept.
bool is_score_column(const std::string& name) {
  return name == "censored_bound" || name.starts_with("logit_") || name.starts_with("logprob_");
}

/// Writes the rows as the table of the factor `row`, and returns the job that goes with them.
Setting describe_import(const StudyKind& study, const ImportRequest& request, const fs::path& rows_file) {
  Setting job = parse_toml("[factors]\nrow = { literal = true }\n[[steps]]\n", "import", {});
  job.set("name", request.file.stem().string());
  job.set("study", study.name);
  job.make("factors").make("row").set("file", rows_file.string());
  Source source(study.import, request);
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
    if (!study.import.condition_role.empty()) pooled_columns.add(row);
    if (job.make("models").find(source.model()) != nullptr) continue;
    Setting& model = job.make("models").make(source.model());
    if (chunk.find("model") != nullptr) model.make("when").set("row.model", source.model());
  }
  if (count == 0) bad_input("{}: has a header but no records", request.file.string());
  for (const auto& name : pooled_columns.found()) {
    warn("{}: rows that differ only in '{}' are pooled; if it is a condition, pass --column {}={}",
         request.file.string(), name, study.import.condition_role, name);
  }
  std::vector<std::string> shown;
  for (const auto& name : chunk.column_names()) {
    if (name != "id" && name != "model" && name != "prompt" && !is_score_column(name))
      shown.push_back("row." + name);
  }
  flush();
  job.make("design").set("columns", shown);
  study.import.describe(job, source.roles());
  for (const auto& assignment : request.overrides) apply_override(job, assignment);
  return job;
}

void write_journal(const StudyKind& study, const ImportRequest& request, const Job& job,
                   const Journal& journal) {
  if (job.factors.size() != 1 || job.grid().cells() != job.factors[0].size())
    bad_input("--set: an import has one sample of each row, and no other factor");
  JournalWriter writer(journal, {journal.start_attempt(), 0});
  std::map<std::pair<size_t, bool>, std::vector<Record>> pending;
  const auto flush = [&](std::pair<size_t, bool> key) {
    const Origin origin{.endpoint = "import", .model = job.models[key.first].name, .simulated = key.second};
    writer.append(encode_block(job, {0, key.first}, origin, pending[key]));
    pending.erase(key);
  };
  Source source(study.import, request);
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

}  // namespace

void import_answers(const StudyKind& study, const ImportRequest& request, const fs::path& out) {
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
    const auto job = make_job(describe_import(study, request, staging.path() / "rows.csv"));
    const Reduction checked(*job);
    write_journal(study, request, *job, staging.journal());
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

}  // namespace biasgrid
