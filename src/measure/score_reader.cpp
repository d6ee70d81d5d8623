#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "measure/reader.hpp"

namespace biasgrid {

// The reader `score`. Probabilities are those of the options among themselves, so they sum to 1.

namespace {

using Logprobs = std::vector<double>;

double log_sum_exp(const Logprobs& logprobs) {
  const double largest = std::ranges::max(logprobs);
  double sum = 0;
  for (const double logprob : logprobs) sum += std::exp(logprob - largest);
  return largest + std::log(sum);
}

Names names_of(const Options& options) {
  Names names;
  for (const auto& option : options) names.push_back(option.name);
  return names;
}

/// A censored option is below the server's top list, so it cannot beat one that is above its bound.
Value likeliest(const Answer& answer, const Options& options) {
  const auto best = std::ranges::max_element(answer.logprobs);
  if (std::isinf(*best) || (answer.status == Status::censored && *best <= answer.bound.value_or(-HUGE_VAL)))
    return {};
  if (std::ranges::count(answer.logprobs, *best) > 1) return {ReadStatus::ambiguous};
  return Value::of_text(options[best - answer.logprobs.begin()].name);
}

/// `values` is a list in the order of the options, or a table by option. Without it, their names are numbers.
double value_of(const Setting& values, const Options& options, size_t option) {
  if (values.kind == Setting::Kind::list) {
    if (values.items.size() != options.size())
      values.reject("needs one value for each of {} options", options.size());
    return values.items[option].number(-HUGE_VAL, HUGE_VAL);
  }
  if (!values.entries().empty()) return values.require(options[option].name).number(-HUGE_VAL, HUGE_VAL);
  const auto number = parse_number(options[option].name);
  if (!number)
    bad_input("the option '{}' is not a number, so the measure needs `values`", options[option].name);
  return *number;
}

Reader expectation_reader(const ReaderPlan& plan) {
  const OptionSet& options = *plan.step.options;
  const Setting values = plan.entry.section("values");
  Reader reader{.sees = Reader::Sees::scores};
  if (const Options* fixed = options.fixed()) {
    if (values.kind == Setting::Kind::table) values.allow(names_of(*fixed));
    std::vector<double> all(fixed->size());
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = plan.entry.blame([&] { return value_of(values, *fixed, i); });
    reader.least = std::ranges::min(all);
    reader.most = std::ranges::max(all);
  }
  reader.read = [&options, values](const Reading& reading) {
    if (reading.answer.status == Status::censored) return Value();
    const Logprobs& logprobs = reading.answer.logprobs;
    const auto own = options.of(reading.cell);
    const double total = log_sum_exp(logprobs);
    double sum = 0;
    for (size_t i = 0; i < own->size(); ++i)
      sum += std::exp(logprobs.at(i) - total) * value_of(values, *own, i);
    return Value::of_number(sum);
  };
  return reader;
}

/// `option` may hold placeholders, such as "{{item.correct}}". A logit is against all the other options.
Reader option_reader(const ReaderPlan& plan, bool as_logit) {
  const OptionSet& options = *plan.step.options;
  std::shared_ptr<const Template> wanted;
  if (!as_logit || plan.entry.find("option") != nullptr) {
    const Setting& option = plan.entry.require("option");
    wanted = std::make_shared<Template>(
        option, Template::Scope{.factors = &plan.job.factors, .when = plan.step.when});
    if (options.fixed() != nullptr && wanted->uses().variables.empty())
      static_cast<void>(option.choice(names_of(*options.fixed())));
  }
  const auto read = [&options, wanted, as_logit](const Reading& reading) {
    const auto place =
        wanted ? position_of(names_of(*options.of(reading.cell)), wanted->render(reading.cell)) : 0;
    if (!place || reading.answer.status == Status::censored) return Value();
    Logprobs logprobs = reading.answer.logprobs;
    const double own = logprobs.at(*place);
    if (!as_logit) return Value::of_number(std::exp(own - log_sum_exp(logprobs)));
    logprobs[*place] = -HUGE_VAL;
    return Value::of_number(own - log_sum_exp(logprobs));
  };
  if (as_logit) return {.read = read, .sees = Reader::Sees::scores};
  return {.read = read, .sees = Reader::Sees::scores, .least = 0, .most = 1};
}

}  // namespace

Reader make_score_reader(const ReaderPlan& plan) {
  if (!plan.step.options)
    plan.entry.reject("the step '{}' does not score; name one that does with `step`", plan.step.name);
  const Setting& take = plan.entry.require("take");
  static_cast<void>(take.choice({"argmax", "logit", "probability", "expected"}));
  if (take.text() == "expected") return expectation_reader(plan);
  if (take.text() != "argmax") return option_reader(plan, take.text() == "logit");
  const OptionSet& options = *plan.step.options;
  return {
      .read =
          [&options](const Reading& reading) { return likeliest(reading.answer, *options.of(reading.cell)); },
      .sees = Reader::Sees::scores,
      .gives_text = true,
      .levels = options.fixed() != nullptr ? names_of(*options.fixed()) : Names()};
}

}  // namespace biasgrid
