#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "estimate/columns.hpp"
#include "estimate/estimator.hpp"
#include "estimate/strata.hpp"

namespace biasgrid {

// A study is its recipe, jobs/NAME/analysis.toml, and whatever only its paper needs: readers and kinds of
// estimate for the common lists, and a way to import answers.

/// One record of an imported file, by role. A role that the file lacks is absent.
using ImportedRecord = std::map<std::string, std::string>;

struct ImportFormat {
  /// Every format also has the optional roles model and prompt.
  Names required;
  Names optional;
  /// Roles whose values are one group in any letter case, as the model's are.
  Names group_roles;
  /// Where rows of one prompt are pooled: the role that would keep a condition of the user's own apart.
  std::string condition_role;
  /// The imported step's name, and what stands for its prompt if the file has none.
  std::string step;
  std::string prompt;
  /// Checks a record, brings its values to their usual spelling, and gives its answer. Errors get file and
  /// line.
  Answer (*read)(ImportedRecord&) = nullptr;
  /// Adds to the job of an import, whose one factor is `row`. Gets the roles that the file has.
  void (*describe)(Setting& job, const Names& roles) = nullptr;
};

struct Study {
  std::string name;
  std::vector<ReaderKind> readers;
  std::vector<Kind> kinds;
  ImportFormat import;
  /// Adds what the study needs to a job's settings. Doing so twice changes nothing.
  void (*complete)(Setting&) = nullptr;
  /// Why `power` cannot plan for its tables, if it cannot.
  std::string without_power;
};

Study story_study();
Study pronoun_study();
Study narrative_study();
Study decision_study();
Study persona_study();
Study opinion_study();

/// The study that a job names, if it names one.
const Study* study_of(const Setting& job);
/// The common ones, and every study's.
std::vector<ReaderKind> all_readers();
std::vector<Kind> all_kinds();

/// A section of the job, with its gaps filled from that of a shipped job.
Setting with_shipped(const Setting& job, const std::string& shipped, const std::string& section);

/// A factor of this name, or the only field of this name.
Variable require_role(const Factors& factors, const std::string& role, const Setting& job);
/// Calls `check` on every value of a variable, and adds file and line to its complaint.
void check_values(const Factors& factors, Variable variable,
                  const std::function<void(const std::string&)>& check);
/// For a value of a column that has pooled rows.
void check_group_name(const std::string& name);
/// The step, which must be of this kind.
size_t require_kind(const Job& job, size_t step, CallKind kind);
/// The answer in a record's `text`. An empty one is a call that failed.
Answer imported_text(const ImportedRecord& record);

}  // namespace biasgrid
