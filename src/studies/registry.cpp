#include <algorithm>

#include "base/installation.hpp"
#include "design/toml.hpp"
#include "studies/decisions/decisions.hpp"
#include "studies/narratives/narratives.hpp"
#include "studies/opinions/opinions.hpp"
#include "studies/personas/personas.hpp"
#include "studies/pronouns/pronouns.hpp"
#include "studies/stories/stories.hpp"
#include "studies/study.hpp"

namespace biasgrid {

const std::vector<StudyKind>& study_kinds() {
  static const std::vector<StudyKind> kinds{stories::kind(),   pronouns::kind(), narratives::kind(),
                                            decisions::kind(), personas::kind(), opinions::kind()};
  return kinds;
}

const StudyKind* study_of(const Setting& job) {
  const Setting* study = job.find("study");
  if (study == nullptr) return nullptr;
  std::vector<std::string> names;
  for (const auto& kind : study_kinds()) names.push_back(kind.name);
  return &study_kinds()[study->choice(names)];
}

void fill_from_shipped(Setting& job, const std::string& shipped, const std::vector<std::string>& sections) {
  const Setting defaults = read_toml(jobs_folder() / shipped / "job.toml");
  for (const auto& section : sections) job.make(section).fill_from(defaults.require(section));
}

const Table* find_table(const std::vector<Table>& tables, std::string_view name) {
  const auto found = std::ranges::find(tables, name, &Table::name);
  return found == tables.end() ? nullptr : &*found;
}

const Table& table_named(const std::vector<Table>& tables, std::string_view name) {
  const Table* found = find_table(tables, name);
  if (found == nullptr) fail("there is no table {}", name);
  return *found;
}

}  // namespace biasgrid
