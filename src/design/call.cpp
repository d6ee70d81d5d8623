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
  const auto may_equal = [](const std::string& a, const std::string& b) {
    return a.empty() || b.empty() || a == b;
  };
  // Only servers of one protocol describe their weights alike.
  const bool comparable = endpoint.starts_with("http") == other.endpoint.starts_with("http");
  return simulated == other.simulated && (!comparable || may_equal(revision, other.revision)) &&
         (endpoint.starts_with("triton") != other.endpoint.starts_with("triton") ||
          may_equal(snapshot, other.snapshot));
}

std::string Origin::describe() const {
  const std::string& version = snapshot.empty() || snapshot == model ? revision : snapshot;
  return excerpt(version.empty() || version == model ? model : model + " (revision " + version + ")", 200);
}

double option_mass(const std::vector<double>& logprobs) {
  double mass = 0;
  for (const double logprob : logprobs) mass += std::exp(logprob);
  return mass;
}

}  // namespace biasgrid
