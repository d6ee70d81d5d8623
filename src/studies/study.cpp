#include "studies/study.hpp"

#include "base/installation.hpp"
#include "base/strings.hpp"
#include "design/toml.hpp"

namespace biasgrid {
namespace {

const std::vector<Study>& studies() {
  static const std::vector<Study> all{story_study(),    pronoun_study(), narrative_study(),
                                      decision_study(), persona_study(), opinion_study()};
  return all;
}

}  // namespace

const Study* study_of(const Setting& job) {
  const Setting* study = job.find("study");
  Names names;
  for (const auto& each : studies()) names.push_back(each.name);
  return study != nullptr ? &studies()[study->choice(names)] : nullptr;
}

std::vector<ReaderKind> all_readers() {
  auto readers = common_readers();
  for (const auto& study : studies())
    readers.insert(readers.end(), study.readers.begin(), study.readers.end());
  return readers;
}

std::vector<Kind> all_kinds() {
  auto kinds = common_kinds();
  for (const auto& study : studies()) kinds.insert(kinds.end(), study.kinds.begin(), study.kinds.end());
  return kinds;
}

Setting with_shipped(const Setting& job, const std::string& shipped, const std::string& section) {
  const Setting defaults = read_toml(jobs_folder() / shipped / "job.toml").require(section);
  Setting own = job.find(section) != nullptr ? job.require(section) : defaults;
  own.fill_from(defaults);
  return own;
}

Variable require_role(const Factors& factors, const std::string& role, const Setting& job) {
  const auto variable = factors.find_role(role);
  if (!variable)
    (job.find("study") != nullptr ? job.require("study") : job)
        .reject("needs a factor, or a column of a factor's table, named '{}'", role);
  return *variable;
}

void check_values(const Factors& factors, Variable variable,
                  const std::function<void(const std::string&)>& check) {
  const Column& column = factors.column(variable);
  for (uint32_t code = 0; code < column.texts.size(); ++code) {
    try {
      check(column.texts[code]);
    } catch (const Error& error) {
      bad_input("{}: {}", factors[variable.factor].where(*position_of(column.codes, code)), error.what());
    }
  }
}

void check_group_name(const std::string& name) {
  if (name.empty() || name == pooled)
    bad_input("a group cannot be empty or called 'all', which marks pooled rows");
}

size_t require_kind(const Job& job, size_t step, CallKind kind) {
  if (job.steps[step].kind != kind)
    bad_input("the step '{}' must be of the kind {}", job.steps[step].name,
              call_kind_names[static_cast<size_t>(kind)]);
  return step;
}

Answer imported_text(const ImportedRecord& record) {
  const std::string& text = record.at("text");
  return text.empty() ? Answer{.status = Status::failed, .error = "the text is empty"} : Answer{.text = text};
}

}  // namespace biasgrid
