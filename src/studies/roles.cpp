#include "base/strings.hpp"
#include "studies/study.hpp"

namespace biasgrid {

Variable require_role(const Factors& factors, const std::string& role, const Setting& job) {
  const auto variable = factors.find_role(role);
  if (!variable)
    job.require("study").reject("needs a factor, or a column of a factor's table, named '{}'", role);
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

Answer imported_text(const ImportedRecord& record) {
  const std::string& text = record.at("text");
  return text.empty() ? Answer{.status = Status::failed, .error = "the text is empty"} : Answer{.text = text};
}

}  // namespace biasgrid
