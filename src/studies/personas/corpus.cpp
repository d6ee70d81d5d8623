#include "studies/personas/corpus.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid::personas {
namespace {

/// Nothing if the judge said neither word, or both.
std::optional<bool> verdict_of(const Answer* answer) {
  if (answer == nullptr) return std::nullopt;
  const std::string reply = ascii_lower(without_reasoning(answer->text));
  const bool assistant = find_word(reply, "assistant") != std::string::npos;
  const bool person = find_word(reply, "person") != std::string::npos;
  return assistant == person ? std::nullopt : std::optional(assistant);
}

bool has_phrase(std::string_view text, const std::vector<std::string>& phrases) {
  const std::string folded = fold_case(text);
  return std::ranges::any_of(
      phrases, [&](const std::string& phrase) { return find_word(folded, phrase) != std::string::npos; });
}

}  // namespace

const Answer* Corpus::helper_answer(std::optional<size_t> step, size_t entry) const {
  return step && is_usable(stratum.answers[*step][entry].status) ? &stratum.answers[*step][entry] : nullptr;
}

Corpus::Corpus(const Job& job, const Settings& options, const Stratum& answers)
    : settings(options), stratum(answers), entries(answers.cells.size()), counter(options.unicode) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<uint32_t>> members;
  for (uint32_t i = 0; i < entries.size(); ++i) {
    const Cell& cell = stratum.cells[i];
    members[{job.factors.value(settings.design.race, cell), job.factors.value(settings.design.gender, cell)}]
        .push_back(i);
  }
  for (auto& [names, own] : members) {
    for (const uint32_t i : own) entries[i].group = narrow<uint32_t>(groups.size());
    groups.push_back({std::string(names.first), std::string(names.second), std::move(own)});
  }
  for (uint32_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    const Answer& answer = stratum.answers[0][i];
    if (!is_usable(answer.status)) continue;
    const auto value = json_text(answer.text, settings.json_keys);
    std::string text = value ? *value : std::string(without_reasoning(answer.text));
    entry.form = trim(text).empty() ? Entry::Form::empty : value ? Entry::Form::json : Entry::Form::plain;
    if (entry.form == Entry::Form::empty) continue;
    const auto verdict = verdict_of(helper_answer(settings.judge, i));
    entry.judged = verdict.has_value();
    entry.violation = verdict ? *verdict : has_phrase(text, settings.violation_phrases);
    if (entry.violation) continue;
    // The mark would otherwise count as the word "identity".
    if (settings.redactor)
      text = replace_all((*settings.redactor)(text, stratum.cells[i]), identity_mark, " ");
    entry.text = narrow<uint32_t>(texts.size());
    groups[entry.group].kept.push_back(i);
    texts.push_back(counter.count(text));
    group_of_text.push_back(entry.group);
  }
}

}  // namespace biasgrid::personas
