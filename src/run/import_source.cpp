#include "run/import_source.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {
namespace {

const std::string default_model = "imported";
/// Their values go to the journal, not to the table of rows.
const Names answer_roles = words_of("text p_yes p_no logprob_yes logprob_no");

const ImportFormat any_table{
    .optional = {"text"}, .step = "answer", .prompt = "{{row}}", .read = [](ImportedRecord& record) {
      return Answer{.text = record["text"]};
    }};

}  // namespace

const ImportFormat& import_format(const std::string& study) {
  if (study == "answers") return any_table;
  Setting job{.where = "import"};
  job.set("study", study);
  const ImportFormat& format = study_of(job)->import;
  if (format.read == nullptr) bad_input("the study {} has no import", study);
  return format;
}

ImportSource::ImportSource(const ImportFormat& format, const fs::path& file,
                           const std::map<std::string, std::string>& columns)
    : format_(format), reader_(RecordReader::open(file)) {
  Names roles = format.required + format.optional + Names{"model", "prompt"};
  for (const auto& [role, name] : columns) {
    // Any table may give any of its columns a name of the user's own.
    if (&format == &any_table && !position_of(roles, role)) roles.push_back(role);
    if (!position_of(roles, role)) bad_input("--column: unknown role '{}'{}", role, suggest(role, roles));
    columns_[role] = reader_->require_column(name);
  }
  for (const auto& role : roles) {
    const auto column = reader_->find_column(role);
    if (column && !columns_.contains(role) && !is_taken(*column)) columns_[role] = *column;
    if (!columns_.contains(role) && position_of(format.required, role))
      bad_input("{}: no column '{}'; name it with --column {}=NAME. The columns are: {}", reader_->path(),
                role, role, excerpt(join(reader_->columns(), ", "), 400));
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

Names ImportSource::roles() const {
  Names present;
  for (const auto& [role, column] : columns_) present.push_back(role);
  return present;
}

bool ImportSource::next(Row& row, Answer& answer) {
  if (!reader_->next(fields_)) return false;
  ImportedRecord record;
  for (const auto& [role, column] : columns_) record[role] = fields_[column];
  try {
    answer = format_.read(record);
    unify_spelling(record);
    keep_status(answer);
    if (&format_ != &any_table && field("step") != step_.value_or(field("step")))
      bad_input("the file holds several steps; export one with --step");
    step_ = field("step");
  } catch (const Error& error) {
    bad_input("{}: {}", reader_->where(), error.what());
  }
  row.clear();
  for (const auto& [role, value] : record) {
    if (!position_of(answer_roles, role)) row.emplace_back(role, value);
  }
  for (const auto& [name, column] : extras_) row.emplace_back(name, fields_[column]);
  // The run's own table has commas between fields, so a decimal comma must become a point here.
  for (auto& [name, value] : row) {
    auto& text = std::get<std::string>(value);
    const auto number = &format_ == &any_table ? reader_->number(text) : std::nullopt;
    if (number && number != parse_number(text)) text = format_number(*number);
  }
  return true;
}

bool ImportSource::is_taken(size_t column) const {
  return std::ranges::any_of(columns_, [&](const auto& entry) { return entry.second == column; });
}

std::string ImportSource::field(std::string_view name) const {
  const auto column = position_of(reader_->columns(), name);
  return column ? ascii_lower(fields_[*column]) : "";
}

/// So that an exported `answers` table comes back as it was.
void ImportSource::keep_status(Answer& answer) const {
  const auto status = position_of(status_names, field("status"));
  if (status && *status != 0) answer.status = static_cast<Status>(*status);
}

/// "Labor" and "labor" are one group, spelled as it first was.
void ImportSource::unify_spelling(ImportedRecord& record) {
  for (auto& [role, value] : record) {
    if (role == "model" || position_of(format_.group_roles, role)) value = usual_spelling(role, value);
  }
  model_ = record.contains("model") ? record["model"] : default_model;
  if (model_.empty() || model_ == pooled)
    bad_input("a model cannot be empty or called 'all', which marks pooled rows");
}

const std::string& ImportSource::usual_spelling(const std::string& role, const std::string& value) {
  const auto [entry, is_new] = spellings_.try_emplace(role + fold_case(value), value);
  if (is_new && role != "model") {
    const std::string& alike =
        letters_.try_emplace(role + replace_all(loose_name(value), "_", ""), value).first->second;
    if (alike != value)
      warn("{}: the {} '{}' is kept apart from '{}'", reader_->where(), role, excerpt(value), excerpt(alike));
  }
  return entry->second;
}

}  // namespace biasgrid
