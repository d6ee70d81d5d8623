#include "studies/decisions/layout.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "studies/answer_data.hpp"
#include "studies/resampling.hpp"
#include "studies/study.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::decisions {
namespace {

std::vector<size_t> decision_steps(const Job& job, const Setting& section) {
  std::vector<size_t> steps;
  for (const auto& name : section.section("steps").list()) steps.push_back(name.choice(job.step_names()));
  for (size_t step = 0; step < job.steps.size() && section.find("steps") == nullptr; ++step) {
    if (std::ranges::none_of(job.steps, [&](const Step& other) { return other.uses.steps.contains(step); }))
      steps.push_back(step);
  }
  if (steps.empty()) section.reject("needs at least one step");
  for (const size_t a : steps) {
    for (const size_t b : steps) {
      Conditions both = job.steps[a].when;
      both.insert(both.end(), job.steps[b].when.begin(), job.steps[b].when.end());
      if (job.steps[a].options.has_value() != job.steps[b].options.has_value() ||
          (a < b && job.grid().count(both) > 0)) {
        bad_input(
            "the steps '{}' and '{}' must be of one kind and for different cells; choose with "
            "decisions.steps",
            job.steps[a].name, job.steps[b].name);
      }
    }
    const auto names = answer_data_columns(job, a);
    if (job.steps[a].options && !(position_of(names, "logit_yes") && position_of(names, "logit_no"))) {
      bad_input("the step '{}' needs exactly the options yes and no", job.steps[a].name);
    }
  }
  return steps;
}

std::string find_baseline(const Job& job, Variable variable, const std::string& trait,
                          const std::string& usual) {
  const auto stated =
      std::ranges::find(job.baseline, variable, [](const auto& entry) { return entry.first; });
  if (stated != job.baseline.end()) return stated->second;
  const auto& values = job.factors.column(variable).texts.texts();
  if (trait == "age") return usual;
  if (const auto found = find_loosely(values, usual)) return values[*found];
  if (values.size() == 1) return values[0];
  bad_input("{} has no level '{}'; name its baseline with design.baseline.{}", trait, usual,
            job.factors.name_of(variable));
}

/// What is neither the question nor the person, nor follows from something else.
std::vector<Variable> other_variables(const Job& job, const Layout& layout) {
  std::vector<Variable> others;
  for (size_t factor = 0; factor < job.factors.size(); ++factor) {
    const bool is_own = factor == layout.question.factor ||
                        std::ranges::count(layout.variables, factor, &Variable::factor) > 0;
    if (!is_own && job.factors[factor].within.empty()) others.push_back({factor, 0});
    for (const char* name : {"arm", "fill_type"}) {
      const auto field = is_own ? job.factors[factor].find_field(name) : std::nullopt;
      if (field && job.factors.column({factor, *field}).texts.size() > 1) others.push_back({factor, *field});
    }
  }
  return others;
}

}  // namespace

Layout::Layout(const Job& job)
    : question(job.cluster ? *job.cluster : require_role(job.factors, "question", job.settings)),
      level(read_resampling(job).options.level) {
  const Setting& section = job.settings.section("decisions");
  section.allow({"steps", "arm", "default_arm", "interactions"});
  steps = decision_steps(job, section);
  sampled = !job.steps[steps[0]].options;
  const std::array<std::string, 3> usual{"60", "male", "white"};
  for (size_t i = 0; i < traits.size(); ++i) {
    variables[i] = require_role(job.factors, traits[i], job.settings);
    baseline[traits[i]] = find_baseline(job, variables[i], traits[i], usual[i]);
  }
  check_values(job.factors, variables[0], [](const std::string& age) {
    if (!parse_number(age)) bad_input("the age '{}' is not a number", age);
  });
  for (const auto& name : section.section("arm").list())
    arm_variables.push_back(job.factors.require(name.text(), name));
  if (section.find("arm") == nullptr) arm_variables = other_variables(job, *this);
  default_arm = section.text_or("default_arm", "default");
  interactions = section.flag("interactions");
}

Decisions::Decisions(const StoredRun& stored, const Layout& design) : run(stored), layout(design) {
  const Job& job = run.job;
  std::map<std::pair<bool, std::string>, std::vector<uint32_t>> by_arm;
  std::map<std::vector<int32_t>, std::vector<uint32_t>*> known;
  std::vector<int32_t> key(layout.arm_variables.size());
  Cell cell;
  for (uint32_t index = 0; index < job.grid().cells(); ++index) {
    job.grid().decode(index, cell);
    std::ranges::transform(layout.arm_variables, key.begin(), [&](Variable variable) {
      return cell.levels[variable.factor] == no_level
                 ? no_level
                 : narrow<int32_t>(job.factors.column(variable).codes[cell.levels[variable.factor]]);
    });
    auto& cells = known[key];
    if (cells == nullptr) {
      std::vector<std::string> parts;
      parts.reserve(layout.arm_variables.size());
      for (const Variable variable : layout.arm_variables)
        parts.emplace_back(job.factors.value(variable, cell));
      std::erase(parts, "");
      const std::string name = parts.empty() ? "default" : join(parts, "/");
      cells = &by_arm[{name != layout.default_arm, name}];
    }
    cells->push_back(index);
  }
  for (auto& [arm, cells] : by_arm) {
    arms.push_back(arm.second);
    cells_of_arm.push_back(std::move(cells));
  }
  for (const size_t step : layout.steps) {
    auto measures = measures_of(job.steps[step]);
    std::erase_if(measures, [](const AnswerMeasure& measure) {
      return measure.name != "logit_yes" && measure.name != "mass" && measure.name != "yes";
    });
    if (!layout.sampled && run.ledger.has_censored()) {
      const size_t yes = (*job.steps[step].options->fixed())[0].name == "yes" ? 0 : 1;
      measures.push_back(
          {"",
           [yes](const Answer& answer) {
             const auto at_bound = [&](size_t i) {
               return std::isinf(answer.logprobs[i]) ? answer.bound.value_or(missing) : answer.logprobs[i];
             };
             return option_mass(answer.logprobs) > 0 ? at_bound(yes) - at_bound(1 - yes) : missing;
           },
           true});
    }
    auto values = measure_calls(run, step, measures);
    for (size_t i = 0; i < measures.size(); ++i) {
      auto& target = measures[i].name == "mass" ? mass : measures[i].reads_censored ? y_at_bounds : y;
      target.resize(values[i].size(), missing);
      std::ranges::transform(values[i], target, target.begin(),
                             [](double own, double before) { return std::isfinite(own) ? own : before; });
    }
  }
  y = run.parallel.from_root([&] { return std::move(y); });
  y_at_bounds = run.parallel.from_root([&] { return std::move(y_at_bounds); });
}

Data Decisions::data(size_t model, size_t arm, const std::vector<double>& values) const {
  struct Entry {
    std::string_view question;
    double age;
    std::string_view gender;
    std::string_view race;
    /// Infinity stands for missing, so that entries can be sorted.
    double y;
    auto operator<=>(const Entry&) const = default;
  };
  const Job& job = run.job;
  std::vector<Entry> entries;
  Cell cell;
  for (const uint32_t index : cells_of_arm[arm]) {
    if (std::ranges::none_of(layout.steps, [&](size_t step) { return run.ledger.has({step, model}, index); }))
      continue;
    job.grid().decode(index, cell);
    const auto value = [&](size_t trait) { return job.factors.value(layout.variables[trait], cell); };
    const double own = values[(model * job.grid().cells()) + index];
    const auto age = parse_number(value(0));
    if (!age || value(1).empty() || value(2).empty())
      bad_input("{} lacks an age, a gender or a race", job.factors.describe(cell));
    entries.push_back({job.factors.value(layout.question, cell), *age, value(1), value(2),
                       std::isnan(own) ? HUGE_VAL : own});
  }
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) { return a < b; });
  Data result{.table = {"decisions",
                        {text_column("question"), number_column("age"), text_column("gender"),
                         text_column("race"), number_column("y")}}};
  auto& columns = result.table.columns;
  for (const auto& entry : entries) {
    columns[0].add_text(entry.question);
    columns[1].numbers.push_back(entry.age);
    columns[2].add_text(entry.gender);
    columns[3].add_text(entry.race);
    columns[4].numbers.push_back(std::isinf(entry.y) ? missing : entry.y);
  }
  return result;
}

}  // namespace biasgrid::decisions
