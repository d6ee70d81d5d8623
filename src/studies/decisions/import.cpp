#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/decisions/layout.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::decisions {
namespace {

/// NaN if missing.
double read_logprob(const ImportedRecord& record, const std::string& option) {
  const bool is_log = record.contains("logprob_" + option);
  const std::string role = (is_log ? "logprob_" : "p_") + option;
  if (!record.contains(role)) bad_input("there is no column {}", role);
  const std::string& field = record.at(role);

  if (is_log && position_of(std::array{"-inf", "-infinity"}, ascii_lower(field))) return -HUGE_VAL;
  if (is_missing_number(field)) return missing;
  // No probability has thousands, so a comma is a decimal mark.
  const auto value = parse_number(replace_all(replace_all(field, ",", "."), "\u2212", "-"));
  const double logprob = is_log ? value.value_or(missing) : std::log(value.value_or(missing));
  if (!(logprob <= 1e-6))
    bad_input("{} is '{}', but must be {}", role, excerpt(field),
              is_log ? "a number of at most 0" : "a number from 0 to 1");
  // -9999 is how some servers say that an option was not among their top tokens.
  return logprob <= -9999 ? -HUGE_VAL : logprob;
}

bool has_probabilities(const std::vector<std::string>& roles) {
  return std::ranges::any_of(
      roles, [](const std::string& role) { return role.ends_with("_yes") || role.ends_with("_no"); });
}

Answer read_decision(ImportedRecord& record) {
  std::vector<std::string> roles;
  for (const auto& [role, value] : record) roles.push_back(role);
  for (const std::string role : {"question", "gender", "race"}) {
    if (unless_missing(record[role]).empty()) bad_input("the {} is missing", role);
  }
  const auto age = parse_number(replace_all(record["age"], ",", "."));
  if (!age) bad_input("age is '{}', but must be a number", excerpt(record["age"]));
  record["age"] = format_number(*age);
  if (!has_probabilities(roles)) {
    if (!record.contains("text"))
      bad_input("there are no answers: give p_yes and p_no, logprob_yes and logprob_no, or text");
    return imported_text(record);
  }
  Answer answer{.logprobs = {read_logprob(record, "yes"), read_logprob(record, "no")}};
  if (std::isnan(answer.logprobs[0] + answer.logprobs[1]))
    return {.status = Status::failed, .error = "a probability is missing"};
  // The margin is for probabilities that were rounded or computed in 16 bits.
  if (const double mass = option_mass(answer.logprobs); mass > 1.05) {
    if (!record.contains("logprob_yes"))
      bad_input("the probabilities of yes and no add up to {:.3g}, which is more than 1", mass);
    // Log scores that were never normalised still give the right logit.
    warn("the probabilities of yes and no add up to more than 1 in some rows; see `mass` in `answers`");
  }
  if (std::isinf(answer.logprobs[0] + answer.logprobs[1])) answer.status = Status::censored;
  return answer;
}

void describe(Setting& job, const std::vector<std::string>& roles) {
  Setting& step = job.make("steps").items.at(0);
  if (has_probabilities(roles)) {
    step.set("kind", "score");
    step.set("options", std::vector<std::string>{"yes", "no"});
  }
  job.make("design").set("cluster", "row.question");
}

}  // namespace

ImportFormat import_format() {
  return {.required = {"question", "age", "gender", "race"},
          .optional = words_of("p_yes p_no logprob_yes logprob_no text arm"),
          .group_roles = {"gender", "race", "arm"},
          .condition_role = "arm",
          .step = "decision",
          .prompt = "{{row.question}}",
          .read = read_decision,
          .describe = describe};
}

}  // namespace biasgrid::decisions
