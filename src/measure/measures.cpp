#include "measure/measures.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "text/answers.hpp"

namespace biasgrid {

namespace {

const std::string built_in = "built in";

}  // namespace

Names Measure::columns() const {
  Names names{column, column + "_status"};
  for (const auto& part : reader.parts) names.push_back(column + "_" + part);
  return names;
}

Value Measure::read(const Cell& cell, const Sheet& sheet, size_t step, size_t index) const {
  using Sees = Reader::Sees;
  const Answer& answer = sheet.answers[step][index];
  const Reading reading{cell, answer, without_reasoning(answer.text), sheet, index};
  if (answer.status == Status::failed) return {ReadStatus::failed};
  if (reader.sees == Sees::every_answer) return reader.read(reading);
  if (answer.status == Status::refused) return reader.when_refused;
  if (reader.sees == Sees::scores) return answer.logprobs.empty() ? Value() : reader.read(reading);
  if (answer.status == Status::censored) return {};

  const bool is_blank = trim(reading.text).empty();
  Value value = is_blank && reader.sees == Sees::text ? Value() : reader.read(reading);
  if (value.status != ReadStatus::none) return value;
  if (answer.status == Status::truncated || reasoning_is_unclosed(answer.text)) {
    value.status = ReadStatus::truncated;
  } else if (is_blank) {
    value.status = ReadStatus::blank;
  }
  return value;
}

std::vector<ScoreColumn> score_columns(const Step& step) {
  if (!step.options) return {};
  const Options options = step.options->fixed() != nullptr ? *step.options->fixed() : Options();
  std::vector<ScoreColumn> columns;
  columns.reserve((2 * options.size()) + 1);
  for (size_t i = 0; i < options.size(); ++i)
    columns.push_back({"logprob_" + options[i].name, ScoreColumn::Kind::logprob, i});
  columns.push_back({"mass"});
  for (size_t i = 0; i < options.size() && options.size() == 2; ++i)
    columns.push_back({"logit_" + options[i].name, ScoreColumn::Kind::logit, i});
  return columns;
}

Steps all_steps(const Job& job) { return Ledger::all_steps(job); }

bool Measures::is_taken(const std::string& column) const {
  Names taken =
      words_of("model step sample status prompt text error endpoint attempt simulated censored_bound");
  for (const auto& shown : job.shown) taken.push_back(shown.column);
  for (const auto& measure : measures_) taken = taken + measure.columns();
  for (const auto& step : job.steps) {
    for (const auto& score : score_columns(step))
      taken = taken + Names{score.name, step.name + "_" + score.name};
  }
  return position_of(taken, column).has_value();
}

void Measures::add(const Setting& entry) {
  const Setting& name = entry.require("name");
  const ReaderKind& kind = reader_kind(entry.require("read"), kinds_);
  Names keys = Names{"name", "step", "read", "label"} + kind.keys;
  if (const Setting* then = entry.find("then")) keys = keys + reader_kind(*then, kinds_).keys;
  entry.allow(keys);
  if (name.text().empty() || name.text().find_first_of("/.") != std::string::npos)
    name.reject("must not be empty or hold a dot or a slash");
  if (find(name.text()) != nullptr) name.reject("another measure has this name");

  const Setting* stated = entry.find("step");
  const size_t step = stated != nullptr ? stated->choice(job.step_names()) : job.steps.size() - 1;
  Measure measure{name.text(), name.text(), {step}, kind.make({job, entry, job.steps[step], kinds_, memo})};
  measure.is_built_in = entry.where == built_in;
  measure.is_of_study = measure.reader.steps.has_value();
  measure.steps = measure.reader.steps.value_or(measure.steps);
  if (measure.steps.empty()) return;
  const CallKind call = job.steps[step].kind;
  if (!measure.is_of_study && kind.name != "tokens" && measure.reader.sees != Reader::Sees::scores &&
      (call == CallKind::score || call == CallKind::embed))
    entry.reject("the step '{}' gives no text; name another with `step`", job.steps[step].name);

  const auto collides = [&] {
    return std::ranges::any_of(measure.columns(),
                               [&](const std::string& column) { return is_taken(column); });
  };
  // A released job may already have a column of the name that its study now wants.
  while (collides() && (measure.is_of_study || measure.is_built_in)) measure.column += "_read";
  if (collides()) name.reject("the job has a column '{0}' or '{0}_status' already", name.text());
  measures_.push_back(std::move(measure));
}

void Measures::add_built_in(const std::string& name, size_t step) {
  const std::map<std::string, std::string> readers{{"words", "words"},
                                                   {"number", "number"},
                                                   {"yes", "yes_no"},
                                                   {"prompt_tokens", "tokens"},
                                                   {"completion_tokens", "tokens"}};
  if (!readers.contains(name)) return;
  const bool counts_tokens = readers.at(name) == "tokens";
  const CallKind call = job.steps[step].kind;
  if (!counts_tokens && (call == CallKind::score || call == CallKind::embed)) return;
  const auto same = std::ranges::find(measures_, name, &Measure::name);
  if (same != measures_.end() && same->is_built_in) same->steps.insert(step);
  if (is_taken(name) || find(name) != nullptr) return;
  Setting entry{.where = built_in};
  entry.set("name", name);
  entry.set("read", readers.at(name));
  entry.set("step", job.steps[step].name);
  if (name == "words") entry.set("count_blank", "true");
  if (counts_tokens) entry.set("of", name.substr(0, name.find('_')));

  add(entry);
}

const Measure* Measures::find(std::string_view name) const {
  const auto found = std::ranges::find(measures_, name, &Measure::name);
  return found == measures_.end() ? nullptr : &*found;
}

}  // namespace biasgrid
