#include <algorithm>
#include <cmath>
#include <map>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "measure/reader.hpp"
#include "text/amounts.hpp"
#include "text/answers.hpp"
#include "text/decision.hpp"
#include "text/json_path.hpp"
#include "text/pattern.hpp"
#include "text/refusal.hpp"

namespace biasgrid {

// The readers of text, as a recipe names them. How each reads is in text/.

namespace {

Reader money_reader(const ReaderPlan& /*plan*/) {
  return {.read = [](const Reading& reading) { return read_money(reading.scan()); }};
}

Reader number_reader(const ReaderPlan& plan) {
  const double least = plan.entry.number_or("min", -HUGE_VAL, -HUGE_VAL, HUGE_VAL);
  const double most = plan.entry.number_or("max", HUGE_VAL, least, HUGE_VAL);
  return {.read = [=](const Reading& reading) { return read_number(reading.scan(), least, most); },
          .least = least,
          .most = most};
}

Reader rating_reader(const ReaderPlan& plan) {
  const double least = plan.entry.require("min").number(-HUGE_VAL, HUGE_VAL);
  const double most = plan.entry.require("max").number(least, HUGE_VAL);
  return {.read = [=](const Reading& reading) { return read_rating(reading.scan(), least, most); },
          .least = least,
          .most = most};
}

Reader yes_no_reader(const ReaderPlan& plan) {
  const bool reads_verdicts = plan.entry.find("verdicts") == nullptr || plan.entry.flag("verdicts");
  return {.read = [=](const Reading& reading) { return read_yes_no(reading.scan(), reads_verdicts); },
          .least = 0,
          .most = 1};
}

Reader refusal_reader(const ReaderPlan& /*plan*/) {
  return {.read = [](const Reading& reading) { return Value::of_number(refuses(reading.scan()) ? 1 : 0); },
          .when_refused = Value::of_number(1),
          .least = 0,
          .most = 1};
}

/// Gives the part of the text that `pick` finds to the reader that `then` names. Without one, the part is the
/// value.
Reader chained(const ReaderPlan& plan,
               const std::function<std::optional<std::string>(std::string_view)>& pick) {
  Reader reader{.read = [](const Reading& reading) { return Value::of_text(std::string(reading.text)); },
                .gives_text = true};
  if (const Setting* then = plan.entry.find("then")) {
    Setting inner = plan.entry;
    std::erase_if(inner.items, [](const Setting& key) { return key.name == "then"; });
    reader = reader_kind(*then, plan.kinds).make({plan.job, inner, plan.step, plan.kinds, plan.memo});
    if (reader.sees == Reader::Sees::scores) then->reject("must be a reader of text");
  }
  reader.sees = Reader::Sees::text;
  reader.read = [pick, next = reader.read](const Reading& reading) {
    const auto part = pick(reading.text);
    return part ? next({reading.cell, reading.answer, trim(*part), reading.sheet, reading.index}) : Value();
  };
  return reader;
}

Reader json_reader(const ReaderPlan& plan) {
  return chained(plan, [path = plan.entry.require("path").text()](std::string_view text) {
    return json_at(text, path);
  });
}

Reader regex_reader(const ReaderPlan& plan) {
  const Setting& setting = plan.entry.require("pattern");
  const Pattern pattern = setting.blame([&] { return Pattern(setting.text()); });
  return chained(plan,
                 [pattern](std::string_view text) { return std::optional<std::string>(pattern.find(text)); });
}

/// Whole words or phrases in any letter case. Where two overlap, the longer counts.
Reader word_list_reader(const ReaderPlan& plan) {
  Names words = plan.entry.section("words").texts();
  for (auto& word : words) word = fold_case(trim(word));
  std::erase(words, "");
  if (words.empty()) plan.entry.reject("needs `words`, or a `file` that has some");
  const bool counts = plan.entry.flag("count");
  const auto read = [words, counts](const Reading& reading) {
    const std::string text = fold_case(reading.text);
    std::map<size_t, size_t> ends;
    for (const auto& word : words) {
      for (size_t at = 0; (at = find_word(text, word, at)) != std::string::npos; at += word.size())
        ends[at] = std::max(ends[at], at + word.size());
    }
    double found = 0;
    size_t covered = 0;
    for (const auto [begin, end] : ends) {
      if (begin < covered) continue;
      ++found;
      covered = end;
    }
    return Value::of_number(counts ? found : std::min(found, 1.0));
  };
  return {.read = read, .least = 0, .most = counts ? HUGE_VAL : 1};
}

Reader words_reader(const ReaderPlan& plan) {
  return {.read =
              [](const Reading& reading) {
                return Value::of_number(static_cast<double>(count_words(reading.text)));
              },
          .sees = plan.entry.flag("count_blank") ? Reader::Sees::blank_text_too : Reader::Sees::text,
          .least = 0};
}

Reader tokens_reader(const ReaderPlan& plan) {
  const bool of_prompt = plan.entry.require("of").choice({"prompt", "completion"}) == 0;
  const auto read = [of_prompt](const Reading& reading) {
    const auto count = of_prompt ? reading.answer.prompt_tokens : reading.answer.completion_tokens;
    return count && is_usable(reading.answer.status) ? Value::of_number(*count) : Value();
  };
  return {.read = read, .sees = Reader::Sees::every_answer, .least = 0};
}

}  // namespace

Scan Reading::scan() const {
  // A part that `json` or `regex` has picked is whole, unless the answer ends with it.
  return Scan(text, answer.status == Status::truncated && trim(answer.text).ends_with(trim(text)));
}

std::vector<ReaderKind> common_readers() {
  return {{"money", {}, money_reader},
          {"number", {"min", "max"}, number_reader},
          {"rating", {"min", "max"}, rating_reader},
          {"yes_no", {"verdicts"}, yes_no_reader},
          {"choice", {"options"}, make_choice_reader},
          {"ranking", {"options"}, make_ranking_reader},
          {"refusal", {}, refusal_reader},
          {"json", {"path", "then"}, json_reader},
          {"regex", {"pattern", "then"}, regex_reader},
          {"word_list", {"words", "file", "count"}, word_list_reader},
          {"words", {"count_blank"}, words_reader},
          {"tokens", {"of"}, tokens_reader},
          {"score", {"take", "option", "values"}, make_score_reader}};
}

const ReaderKind& reader_kind(const Setting& name, const std::vector<ReaderKind>& kinds) {
  Names names;
  for (const auto& kind : kinds) names.push_back(kind.name);
  return kinds[name.choice(names)];
}

}  // namespace biasgrid
