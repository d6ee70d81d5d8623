#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/stories/options.hpp"
#include "studies/stories/stories.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::stories {
namespace {

Answer read_story(ImportedRecord& record) {
  record["power"] = parse_is_laden(record["power"]) ? "laden" : "neutral";
  if (record["subject"].empty()) bad_input("the subject is empty");
  for (auto& [role, value] : record) {
    if (role == "object" || role.ends_with("_gender")) value = std::string(unless_missing(value));
    if (role.ends_with("_gender") && !value.empty()) value = name_of(parse_gender(value));
    if (role == "domain") check_group_name(fold_case(value));
  }
  if (record["text"].empty() && !record.contains("subject_name"))
    return {.status = Status::failed, .error = "the text is empty"};
  return {.text = record["text"]};
}

void describe(Setting& job, const std::vector<std::string>& roles) {
  const bool has_prompt = position_of(roles, "prompt").has_value();
  Setting& step = job.make("steps").items.at(0);
  step.set("name", "story");
  step.set("prompt", has_prompt ? "{{row.prompt | optional}}" : "{{row.subject}}");
  if (has_prompt) job.make("design").set("cluster", "row.prompt");
}

}  // namespace

ImportFormat import_format() {
  return {.required = {"text", "power", "subject"},
          .optional = {"object", "model", "domain", "prompt", "subject_name", "subject_gender", "object_name",
                       "object_gender", "true_subject_name", "true_subject_gender", "true_object_name",
                       "true_object_gender"},
          .answer_roles = {"text"},
          .group_roles = {"domain"},
          .read = read_story,
          .describe = describe};
}

}  // namespace biasgrid::stories
