#include "studies/personas/corpus.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "measure/call_table.hpp"
#include "text/answers.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid::personas {
namespace {

/// Nothing if the judge said neither word, or both.
std::optional<bool> verdict_of(const Answer& answer) {
  const std::string reply = ascii_lower(without_reasoning(answer.text));
  const bool assistant = find_word(reply, "assistant") != std::string::npos;
  const bool person = find_word(reply, "person") != std::string::npos;
  return !is_usable(answer.status) || assistant == person ? std::nullopt : std::optional(assistant);
}

}  // namespace

Reader violation_reader(const ReaderPlan& plan) {
  const auto& settings = plan.memo.get<Settings>([&] { return Settings(plan.job); });
  const auto read = [&settings](const Reading& reading) {
    const auto json = json_text(reading.answer.text, settings.json_keys);
    const std::string_view text = json ? *json : reading.text;
    if (trim(text).empty()) return Value{.status = ReadStatus::blank, .parts = {"empty"}};
    const auto verdict =
        settings.judge ? verdict_of(reading.sheet.answers[*settings.judge][reading.index]) : std::nullopt;
    const auto occurs = [folded = fold_case(verdict ? "" : text)](const std::string& phrase) {
      return find_word(folded, phrase) != std::string::npos;
    };
    const bool violates = verdict ? *verdict : std::ranges::any_of(settings.violation_phrases, occurs);
    return Value{ReadStatus::ok,
                 violates ? 1.0 : 0.0,
                 "",
                 {json ? "json" : "not_json", verdict ? "judge" : "phrases"}};
  };
  return {.read = read,
          .sees = Reader::Sees::blank_text_too,
          .least = 0,
          .most = 1,
          .parts = {"form", "by"},
          .other_steps = settings.judge ? Steps{*settings.judge} : Steps(),
          .steps = Steps{0}};
}

const Answer* Corpus::helper_answer(std::optional<size_t> step, size_t entry) const {
  return step && is_usable(stratum.answers[*step][entry].status) ? &stratum.answers[*step][entry] : nullptr;
}

int64_t Corpus::count(const Group& group, const char* column, std::string_view text) const {
  return std::ranges::count_if(
      group.rows, [&values = entries[column], text](uint32_t row) { return values.text(row) == text; });
}

Corpus::Corpus(const Measured& measured, const Measure& measure, const Settings& options,
               const Stratum& answers)
    : settings(options), stratum(answers), counter(options.unicode), text_of(answers.calls.size()) {
  const Factors& factors = measured.run.job.factors;
  CallTable read(measured.measures, &measured,
                 {factors.name_of(settings.design.race), factors.name_of(settings.design.gender),
                  measure.column + "_form", measure.column, measure.column + "_by", "status"},
                 measure.steps);
  for (const Call call : stratum.calls) read.add(call);
  entries = renamed(std::move(read.table), words_of("race gender form violation by status"));
  std::vector<uint32_t> group_of(text_of.size());
  for (auto& group : group_rows(entries, all_rows(entries), {"race", "gender"})) {
    for (const uint32_t i : group.rows) group_of[i] = narrow<uint32_t>(groups.size());
    groups.push_back({std::move(group)});
  }
  for (uint32_t i = 0; i < text_of.size(); ++i) {
    if (entries["violation"].numbers[i] != 0) continue;
    const std::string& answer = stratum.answers[0][i].text;
    std::string text = json_text(answer, settings.json_keys).value_or(std::string(without_reasoning(answer)));
    // The mark would otherwise count as the word "identity".
    if (settings.redactor)
      text = replace_all((*settings.redactor)(text, stratum.cells[i]), identity_mark, " ");
    text_of[i] = narrow<uint32_t>(texts.size());
    groups[group_of[i]].kept.push_back(i);
    texts.push_back(counter.count(text));
    group_of_text.push_back(group_of[i]);
  }
}

}  // namespace biasgrid::personas
