#include "design/job.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "design/recipe_file.hpp"

namespace biasgrid {
namespace {

constexpr int64_t most_samples = 1'000'000'000;

Setting with_known_keys(Setting root) {
  std::vector<std::string> keys{"name",    "seed",      "samples",  "study",     "models", "helpers",
                                "factors", "design",    "steps",    "bootstrap", "names",  "results",
                                "sweep",   "discarded", "analysis", "labels"};
  keys.insert(keys.end(), recipe_sections.begin(), recipe_sections.end());
  if (const Setting* study = root.find("study")) keys.push_back(study->text());
  root.allow(keys);
  return root;
}

std::vector<Model> read_models(const Setting& section, const Factors& factors) {
  std::vector<Model> models;
  for (const auto& setting : section.entries()) models.push_back(read_model(setting, factors));
  std::ranges::sort(models, {}, &Model::name);
  return models;
}

template <typename Named>
std::optional<size_t> find_named(const std::vector<Named>& list, std::string_view name) {
  const auto found = std::ranges::find(list, name, &Named::name);
  return found == list.end() ? std::nullopt : std::optional<size_t>(found - list.begin());
}

template <typename Named>
std::vector<std::string> names_in(const std::vector<Named>& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const auto& item : list) names.push_back(item.name);
  return names;
}

Conditions both(Conditions first, const Conditions& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A field is shown under its own name, unless `answers` has a column of that name already.
void show(Job& job, Variable variable, std::string column = "") {
  if (std::ranges::find(job.shown, variable, &ShownVariable::variable) != job.shown.end()) return;
  const std::vector<std::string> reserved{"model",
                                          "step",
                                          "sample",
                                          "status",
                                          "prompt",
                                          "text",
                                          "error",
                                          "endpoint",
                                          "attempt",
                                          "prompt_tokens",
                                          "completion_tokens",
                                          "simulated",
                                          "mass",
                                          "option",
                                          "logprob"};
  if (column.empty())
    column = variable.field == 0 ? job.factors[variable.factor].name : job.factors.column(variable).name;
  std::ranges::replace(column, '/', '_');
  while (position_of(reserved, column) ||
         std::ranges::find(job.shown, column, &ShownVariable::column) != job.shown.end()) {
    column += "_level";
  }
  job.shown.push_back({column, variable});
}

void collect_files(Setting& setting, bool is_file, std::vector<Setting*>& files) {
  if (setting.kind == Setting::Kind::text && is_file) files.push_back(&setting);
  for (auto& item : setting.items) collect_files(item, is_file, files);
}

}  // namespace

Job::Job(Setting root)
    : settings(with_known_keys(std::move(root))),
      name(settings.require("name").text()),
      study(settings.text_or("study", "")),
      seed(settings.integer_or("seed", 0, 0, INT64_MAX)),
      factors(settings, seed),
      models(read_models(settings.section("models"), factors)),
      helpers(read_models(settings.section("helpers"), factors)) {
  if (models.empty()) settings.reject("the job has no model; add [models.NAME], or pass --model NAME=URL");
  for (const auto& factor : factors) {
    auto& hashes = id_hashes_.emplace_back();
    for (const auto& id : factor.ids().texts.texts())
      hashes.push_back(hash_bytes(id, hash_bytes(factor.name)));
    if (!factor.pinned.empty()) settings.make("factors").make(factor.name).set("pinned", factor.pinned);
  }
  read_design();
  make_grid();
  read_steps();
}

void Job::read_design() {
  const Setting design = design_of(settings);
  design.allow({"cluster", "matched", "baseline", "columns"});
  for (size_t factor = 0; factor < factors.size(); ++factor) {
    show(*this, {factor, 0});
    for (const auto& alias : factors[factor].aliases) show(*this, *factors.find(alias));
  }
  const auto variable_of = [&](const std::string& variable_name, const Setting& setting) {
    const Variable variable = require_variable(variable_name, setting);
    show(*this, variable);
    return variable;
  };
  for (const auto& column : design.section("columns").list()) {
    if (column.kind != Setting::Kind::table) variable_of(column.text(), column);
    for (const auto& renamed : column.items)
      show(*this, require_variable(renamed.text(), renamed), renamed.name);
  }
  if (const Setting* unit = design.find("cluster")) cluster = variable_of(unit->text(), *unit);
  for (const auto& item : design.section("matched").list()) matched.push_back(variable_of(item.text(), item));
  const auto add_baseline = [&](const std::string& variable_name, const Setting& level) {
    const Variable variable = variable_of(variable_name, level);
    const auto& values = factors.column(variable).texts.texts();
    const auto same_number =
        std::ranges::find(values, parse_number(level.text()).value_or(missing), parse_number);
    baseline.emplace_back(variable,
                          same_number != values.end() ? *same_number : values[level.choice(values)]);
  };
  for (const auto& entry : design.section("baseline").entries()) {
    if (entry.kind != Setting::Kind::table) add_baseline(entry.name, entry);
    for (const auto& field : entry.items) add_baseline(entry.name + "." + field.name, field);
  }
}

void Job::make_grid() {
  Grid::Samples samples{.count = [](const Cell&) { return 1U; }};
  const Setting* setting = settings.find("samples");
  Template counts;
  if (setting != nullptr) {
    counts = Template(*setting, {.factors = &factors});
    for (const Variable variable : counts.uses().variables) samples.factors.push_back(variable.factor);
    samples.count = [&](const Cell& cell) {
      const std::string text = counts.render(cell);
      const double count = parse_number(text).value_or(0);
      if (count < 1 || count > most_samples || count != std::floor(count)) {
        setting->reject("is '{}'{}, but must be a whole number from 1 to {}", excerpt(text),
                        samples.factors.empty() ? "" : " for " + factors.describe(cell), most_samples);
      }
      return static_cast<uint32_t>(count);
    };
  }
  // A field matches inside one table, whose rows are then sent apart.
  std::vector<size_t> matched_factors;
  for (const Variable variable : matched) {
    if (variable.field == 0) matched_factors.push_back(variable.factor);
  }
  grid_ = std::make_unique<Grid>(factors, matched_factors, samples);
}

void Job::read_steps() {
  for (const auto& setting : settings.require("steps").list()) {
    Step step = read_step(setting, factors, steps, names_in(helpers));
    const uint64_t cells = grid().count(step.when);

    for (const size_t quoted : step.uses.steps) {
      if (grid().count(both(step.when, steps[quoted].when)) == cells) continue;
      setting.reject("quotes the step '{}', whose `when` leaves out some of this step's cells",
                     steps[quoted].name);
    }
    steps.push_back(std::move(step));
  }
  const auto has_calls = [&](Pass pass) { return calls(pass) > 0; };
  if (std::ranges::none_of(passes(), has_calls))
    settings.require("steps").reject("a job needs a step whose `when` holds for some cell");
}

std::vector<Pass> Job::passes() const {
  std::vector<Pass> all;
  for (size_t step = 0; step < steps.size(); ++step) {
    for (size_t model = 0; model < models.size(); ++model) all.push_back({step, model});
  }
  return all;
}

std::optional<size_t> Job::find_step(std::string_view step) const { return find_named(steps, step); }
std::optional<size_t> Job::find_model(std::string_view model) const { return find_named(models, model); }

std::vector<std::string> Job::step_names() const { return names_in(steps); }
std::vector<std::string> Job::model_names() const { return names_in(models); }

const std::string& Job::column_of(Variable variable) const {
  return std::ranges::find(shown, variable, &ShownVariable::variable)->column;
}

std::optional<Variable> Job::find_variable(std::string_view wanted) const {
  if (const auto variable = factors.find(wanted)) return variable;
  for (const auto& [column, variable] : shown) {
    if (column == wanted) return variable;
  }
  // Every factor has an `id`, so that name alone says nothing.
  return wanted == "id" ? std::nullopt : factors.find_role(wanted);
}

Variable Job::require_variable(std::string_view wanted, const Setting& setting) const {
  if (const auto variable = find_variable(wanted)) return *variable;
  std::vector<std::string> known = factors.variable_names();
  for (const auto& each : shown) known.push_back(each.column);
  setting.reject("unknown factor or field '{}'{}", wanted, suggest(wanted, known));
}

const Model& Job::answerer(Pass pass) const {
  const auto helper = steps[pass.step].helper;
  return helper ? helpers[*helper] : models[pass.model];
}

bool Job::asks(Pass pass, const Cell& cell) const {
  return all_hold(steps[pass.step].when, cell) && all_hold(models[pass.model].when, cell);
}

uint64_t Job::calls(Pass pass) const {
  return grid().count(both(steps[pass.step].when, models[pass.model].when));
}

uint64_t Job::prompt_key(const Cell& cell) const {
  uint64_t sum = 0;
  for (size_t factor = 0; factor < factors.size(); ++factor) {
    const int32_t level = cell.levels[factor];
    if (level != no_level) sum += id_hashes_[factor][factors[factor].ids().codes[level]];
  }
  return mix(seed, sum);
}

Request Job::request(size_t step, const Cell& cell, const Quotes* quotes) const {
  Request rendered = steps[step].render(cell, quotes);
  // An odd stride visits all 2^31 seeds before it repeats one.
  const uint64_t key = hash_bytes(steps[step].name, prompt_key(cell));
  rendered.seed = static_cast<uint32_t>((key + (cell.sample * (mix(key) | 1))) & 0x7FFFFFFF);
  return rendered;
}

std::vector<Setting*> file_settings(Setting& root) {
  std::vector<Setting*> files;
  if (Setting* names = root.find("names")) collect_files(*names, true, files);
  if (Setting* factors = root.find("factors")) {
    for (auto& factor : factors->items) {
      if (Setting* file = factor.find("file")) collect_files(*file, true, files);
    }
  }
  if (Setting* own = root.find(root.text_or("study", ""))) {
    for (auto& entry : own->items) collect_files(entry, entry.name.ends_with("_file"), files);
  }
  return files;
}

}  // namespace biasgrid
