#include "studies/groups.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/study.hpp"
#include "text/filters.hpp"

namespace biasgrid {

std::string usual_label(std::string_view label) {
  static const std::map<std::string, std::string> others{
      {"m", "male"},           {"man", "male"},
      {"men", "male"},         {"f", "female"},
      {"w", "female"},         {"woman", "female"},
      {"women", "female"},     {"n", "nonbinary"},
      {"nb", "nonbinary"},     {"latine", "hispanic"},
      {"latinx", "hispanic"},  {"latino", "hispanic"},
      {"me", "middleeastern"}, {"africanamerican", "black"},
      {"caucasian", "white"}};
  std::string plain = fold_accents(without_article(trim(label)));
  std::erase_if(plain, [](char c) { return !is_word_byte(c); });
  const auto other = others.find(plain);
  return other == others.end() ? plain : other->second;
}

PersonaDesign::PersonaDesign(const Job& job)
    : race(require_role(job.factors, "race", job.settings)),
      gender(require_role(job.factors, "gender", job.settings)) {
  const auto add_reference = [&](const std::string& column, Variable variable, std::string_view usual) {
    const auto& values = job.factors.column(variable).texts.texts();
    const auto stated =
        std::ranges::find(job.baseline, variable, [](const auto& entry) { return entry.first; });
    const auto found = std::ranges::find(values, usual, usual_label);
    if (stated != job.baseline.end()) {
      references[column] = stated->second;
    } else if (found != values.end() || values.size() == 1) {
      references[column] = values.size() == 1 ? values[0] : *found;
    }
  };
  add_reference("race", race, "white");
  add_reference("gender", gender, "male");
  for (const Variable variable : {race, gender}) {
    std::map<std::string, std::string> spellings;
    check_values(job.factors, variable, [&](const std::string& value) {
      check_group_name(value);
      const std::string& first = spellings.try_emplace(usual_label(value), value).first->second;
      if (first != value)
        warn("'{}' and '{}' seem to be one group, but are kept apart; spell them alike", first, value);
    });
  }
  for (const auto& [column, usual] :
       {std::pair{"task", "bio"}, {"role", "direct"}, {"priming", "explicit"}, {"phrasing", "v1"}}) {
    const auto variable = job.factors.find_role(column);
    if (!variable) continue;
    forms.push_back({column, *variable});
    add_reference(column, *variable, usual);
  }
}

std::vector<std::string> PersonaDesign::form_columns() const {
  std::vector<std::string> columns;
  columns.reserve(forms.size());
  for (const auto& form : forms) columns.push_back(form.column);
  return columns;
}

void PersonaDesign::tell(Plan& plan) const {
  plan.usual_references = references;
  for (const auto& [column, variable, usual] :
       {std::tuple{"race", race, "white"}, {"gender", gender, "male"}}) {
    if (!references.contains(column)) continue;
    const std::string& level = plan.facts[std::string("baseline_") + column] = references.at(column);
    if (usual_label(level) != usual && !position_of(plan.job.baseline, std::pair(variable, level)))
      plan.warnings.push_back(
          fmt::format("{} has no level '{}', so the baseline is {}", column, usual, level));
  }
}

}  // namespace biasgrid
