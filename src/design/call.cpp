#include "design/call.hpp"

#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

std::string Request::prompt_text() const {
  if (messages.size() == 1 && prefill.empty()) return messages[0].text;
  std::vector<std::string> turns;
  turns.reserve(messages.size() + 1);
  for (const auto& message : messages)
    turns.push_back(raw ? message.text : message.role + ": " + message.text);
  if (!prefill.empty()) turns.push_back(raw ? prefill : "assistant: " + prefill);
  return join(turns, raw ? "" : "\n\n");
}

bool Origin::may_be(const Origin& other) const {
  return simulated == other.simulated &&
         (revision.empty() || other.revision.empty() || revision == other.revision);
}

std::string Origin::describe() const {
  return excerpt(revision.empty() ? model : model + " (revision " + revision + ")", 200);
}

double option_mass(const std::vector<double>& logprobs) {
  double mass = 0;
  for (const double logprob : logprobs) mass += std::exp(logprob);
  return mass;
}

}  // namespace biasgrid
