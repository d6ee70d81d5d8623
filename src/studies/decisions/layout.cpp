#include "studies/decisions/layout.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "measure/call_table.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::decisions {
namespace {

constexpr double usual_age = 60;

std::string find_baseline(Plan& plan, const ShownVariable& trait, const std::string& usual) {
  const Job& job = plan.job;
  for (const auto& [variable, level] : job.baseline) {
    if (variable == trait.variable) return level;
  }
  const Names& values = job.factors.column(trait.variable).texts.texts();
  if (const auto found = find_loosely(values, usual)) return values[*found];
  const std::string key = "design.baseline." + job.factors.name_of(trait.variable);
  if (trait.column != "age" && values.size() > 1)
    bad_input("{} has no level '{}'; name its baseline with {}", trait.column, usual, key);
  std::string nearest = values[0];
  if (trait.column == "age") {
    const auto distance = [](const std::string& age) {
      return std::pair(std::abs(*parse_number(age) - usual_age), *parse_number(age));
    };
    nearest = format_number(*parse_number(std::ranges::min(values, {}, distance)));
  }
  if (nearest != usual)
    plan.warnings.push_back(fmt::format("{} has no level '{}', so the baseline is {}; {} names another",
                                        trait.column, usual, nearest, key));
  return nearest;
}

/// What is neither the question nor the person, nor follows from something else.
std::vector<ShownVariable> other_variables(const Job& job, const std::vector<ShownVariable>& own) {
  std::vector<ShownVariable> others;
  const auto add = [&](Variable variable) { others.push_back({job.factors.name_of(variable), variable}); };
  for (size_t factor = 0; factor < job.factors.size(); ++factor) {
    const bool is_own =
        std::ranges::any_of(own, [&](const ShownVariable& each) { return each.variable.factor == factor; });
    if (!is_own && job.factors[factor].within.empty()) add({factor, 0});
    for (const char* name : {"arm", "fill_type"}) {
      const auto field = is_own ? job.factors[factor].find_field(name) : std::nullopt;
      if (field && job.factors.column({factor, *field}).texts.size() > 1) add({factor, *field});
    }
  }
  return others;
}

/// From logprob_yes, logprob_no and censored_bound.
double logit_at_bounds(const Table& scores, size_t row) {
  const auto at = [&](const char* column) { return scores[column].numbers[row]; };
  const auto bounded = [&](const char* column) {
    return std::isnan(at(column)) ? at("censored_bound") : at(column);
  };
  return at("mass") > 0 ? bounded("logprob_yes") - bounded("logprob_no") : missing;
}

}  // namespace

Steps decision_steps(const Job& job) {
  const Setting& section = job.settings.section("decisions");
  section.allow({"steps", "arm", "default_arm", "interactions"});
  Steps steps = section.find("steps") == nullptr ? all_steps(job) : Steps();
  std::erase_if(steps, [&](size_t step) {
    return std::ranges::any_of(job.steps, [&](const Step& other) { return other.uses.steps.contains(step); });
  });
  for (const auto& name : section.section("steps").list()) steps.insert(name.choice(job.step_names()));
  if (steps.empty()) section.reject("needs at least one step");
  for (const size_t a : steps) {
    for (const size_t b : steps) {
      Conditions both = job.steps[a].when;
      both.insert(both.end(), job.steps[b].when.begin(), job.steps[b].when.end());
      if (job.steps[a].options.has_value() != job.steps[b].options.has_value() ||
          (a < b && job.grid().count(both) > 0))
        bad_input(
            "the steps '{}' and '{}' must be of one kind and for different cells; choose with "
            "decisions.steps",
            job.steps[a].name, job.steps[b].name);
    }
    const auto is_logit = [](const ScoreColumn& score) {
      return score.name == "logit_yes" || score.name == "logit_no";
    };
    if (job.steps[a].options && std::ranges::count_if(score_columns(job.steps[a]), is_logit) != 2)
      bad_input("the step '{}' needs exactly the options yes and no", job.steps[a].name);
  }
  return steps;
}

Layout::Layout(const Setting& entry, Plan& plan) : steps(decision_steps(plan.job)), level(plan.level()) {
  const Job& job = plan.job;
  const Setting& section = job.settings.section("decisions");
  if (!job.steps[*steps.begin()].options) {
    sampled = plan.measures.find(entry.require("of").text());
    if (sampled == nullptr || sampled->reader.gives_text)
      entry.require("of").reject("must name a measure that gives 1 for yes and 0 for no");
  }
  variables = {
      {"question", job.cluster ? *job.cluster : require_role(job.factors, "question", job.settings)}};
  for (const auto& trait : traits)
    variables.push_back({trait, require_role(job.factors, trait, job.settings)});
  check_values(job.factors, variables[1].variable, [](const std::string& age) {
    if (!parse_number(age)) bad_input("the age '{}' is not a number", age);
  });
  const Names usual{format_number(usual_age), "male", "white"};
  for (size_t i = 0; i < traits.size(); ++i) {
    baseline[traits[i]] = find_baseline(plan, variables[i + 1], usual[i]);
    if (traits[i] != "age") plan.assume_baseline(variables[i + 1].variable, baseline[traits[i]]);
    plan.facts["baseline_" + traits[i]] = baseline[traits[i]];
  }
  for (const auto& name : section.section("arm").list())
    arm_variables.push_back({name.text(), job.factors.require(name.text(), name)});
  if (section.find("arm") == nullptr) arm_variables = other_variables(job, variables);
  default_arm = section.text_or("default_arm", "default");
  interactions = section.flag("interactions");
}

std::vector<RowGroup> Layout::arms(const Job& job) const {
  std::map<std::pair<bool, std::string>, Rows> by_name;
  for (const auto& group : group_cells(job, arm_variables)) {
    Names parts;
    for (size_t i = 0; i < arm_variables.size(); ++i) parts.push_back(group.value(i));
    std::erase(parts, "");
    const std::string name = parts.empty() ? "default" : join(parts, "/");
    Rows& cells = by_name[{name != default_arm, name}];
    cells.insert(cells.end(), group.rows.begin(), group.rows.end());
  }
  std::vector<RowGroup> groups;
  groups.reserve(by_name.size());
  for (auto& [name, cells] : by_name) groups.push_back({{{"arm", name.second}}, std::move(cells)});
  return groups;
}

Data Layout::data(const Measured& measured, uint32_t model, const Rows& cells, bool at_bounds) const {
  const Job& job = measured.run.job;
  Names columns;
  for (const auto& each : variables) columns.push_back(job.factors.name_of(each.variable));
  columns = columns + (sampled != nullptr
                           ? Names{sampled->column}
                           : words_of("logit_yes mass logprob_yes logprob_no censored_bound status"));
  CallTable calls(measured.measures, &measured, columns, steps);
  for (const uint32_t cell : cells) {
    if (is_stored(measured.run, steps, {model, cell})) calls.add({model, cell});
  }
  Table& table = calls.table;
  for (size_t i = 0; i < variables.size(); ++i) table.columns[i].name = variables[i].column;
  table.columns[variables.size()].name = "y";
  for (size_t row = 0; sampled == nullptr && row < table.rows(); ++row) {
    if (at_bounds) table["y"].numbers[row] = logit_at_bounds(table, row);
    if (table.columns.back().text(row) == "censored") table["mass"].numbers[row] = missing;
  }
  if (rows_with(table, all_rows(table), traits).size() < table.rows())
    bad_input("some cell lacks an age, a gender or a race");
  WantedColumns wanted{{"question", Wanted::text},
                       {"age", Wanted::number},
                       {"gender", Wanted::text},
                       {"race", Wanted::text},
                       {"y", Wanted::number}};
  if (sampled == nullptr) wanted["mass"] = Wanted::number;
  const Table typed = select_data(table, wanted).table;
  return {named("decisions", take_rows(typed, sorted_rows(typed, Names{"question"} + traits + Names{"y"})))};
}

}  // namespace biasgrid::decisions
