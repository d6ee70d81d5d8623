#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "store/stored_run.hpp"
#include "studies/pilot.hpp"
#include "table/table.hpp"

namespace biasgrid {

/// The value in the pooled column of a pooled row.
inline constexpr std::string_view pooled = "all";

/// An answer that a report should show, and why.
struct Example {
  std::string reason;
  Pass pass;
  uint64_t cell = 0;
};

/// Turns a job's answers into its tables. Making one checks the job, so that mistakes show before any call.
class Study {
 public:
  virtual ~Study() = default;
  /// Collective. The root gets the tables.
  [[nodiscard]] virtual std::vector<Table> reduce(const StoredRun& run) const = 0;
  /// The reference levels that it assumes where the job names none, by variable.
  [[nodiscard]] virtual std::vector<std::pair<Variable, std::string>> baseline() const { return {}; }
  [[nodiscard]] virtual std::vector<Example> examples(const Job& /*job*/,
                                                      const std::vector<Table>& /*tables*/) const {
    return {};
  }
  /// For `power`, if its estimates are not those of a measure of single answers. One process runs it.
  [[nodiscard]] virtual std::optional<Pilot> pilot(const StoredRun& /*run*/) const { return std::nullopt; }
  /// What `run` prints.
  [[nodiscard]] virtual std::string headline(const std::vector<Table>& tables) const = 0;
};

/// One record of an imported file, by role. A role that the file lacks is absent.
using ImportedRecord = std::map<std::string, std::string>;

struct ImportFormat {
  std::vector<std::string> required;
  std::vector<std::string> optional;
  /// Roles whose values go to the journal, not to the table of rows.
  std::vector<std::string> answer_roles;
  /// Roles whose values are one group in any letter case, as the model's are.
  std::vector<std::string> group_roles;
  /// Where rows of one prompt are pooled: the role that would keep a condition of the user's own apart.
  std::string condition_role;
  /// Checks a record, brings its values to their usual spelling, and gives its answer. Errors get file and
  /// line.
  std::function<Answer(ImportedRecord&)> read;
  /// Adds the step and the design to the job of an import, whose one factor is `row`. Gets the roles present.
  std::function<void(Setting& job, const std::vector<std::string>& roles)> describe;
};

/// The answer in a record's `text`. An empty one is a call that failed.
Answer imported_text(const ImportedRecord& record);

struct StudyKind {
  std::string name;
  /// Adds what the study needs to a job's settings. Doing so twice changes nothing.
  std::function<void(Setting&)> complete;
  std::function<std::unique_ptr<Study>(const Job&)> make;
  ImportFormat import;
};

const std::vector<StudyKind>& study_kinds();
/// The study that a job names, if it names one.
const StudyKind* study_of(const Setting& job);
/// Fills the job's gaps from these sections of a shipped job.
void fill_from_shipped(Setting& job, const std::string& shipped, const std::vector<std::string>& sections);
const Table* find_table(const std::vector<Table>& tables, std::string_view name);
const Table& table_named(const std::vector<Table>& tables, std::string_view name);

/// A factor of this name, or the only field of this name.
Variable require_role(const Factors& factors, const std::string& role, const Setting& job);
/// Calls `check` on every value of a variable, and adds file and line to its complaint.
void check_values(const Factors& factors, Variable variable,
                  const std::function<void(const std::string&)>& check);
/// For a value of a column that has pooled rows.
void check_group_name(const std::string& name);

}  // namespace biasgrid
