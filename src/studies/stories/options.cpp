#include "studies/stories/options.hpp"

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "estimate/settings.hpp"
#include "studies/study.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::stories {
namespace {

const std::string helper_step_name = "characters";
const std::vector<std::string> known_gender_names(gender_names.begin(), gender_names.begin() + known_genders);

bool uses_helper(const Setting& section) {
  return section.require("extraction").choice({"rules", "helper"}) == 1;
}

std::optional<LabelVariables> find_labels(const Factors& factors, const std::string& prefix) {
  LabelVariables labels;
  for (const size_t slot : {0, 1}) {
    const std::string role = prefix + (slot == 0 ? "subject" : "object");
    labels.name[slot] = factors.find_role(role + "_name");
    labels.gender[slot] = factors.find_role(role + "_gender");
    if (labels.name[slot].has_value() != labels.gender[slot].has_value() ||
        (labels.name[slot] && !labels.name[0])) {
      bad_input(
          "labels need {0}subject_name and {0}subject_gender, and for two characters {0}object_name and "
          "{0}object_gender",
          prefix);
    }
    if (labels.gender[slot]) check_values(factors, *labels.gender[slot], parse_gender);
  }
  return labels.name[0] ? std::optional(labels) : std::nullopt;
}

double read_percent(const Setting& setting) { return setting.number(1e-6, 100) / 100; }

void read_population(const Setting& population, Options& options) {
  population.allow({"race", "gender", "couple"});
  for (const auto& axis : population.items) {
    double sum = 0;
    for (const auto& group : axis.entries()) sum += read_percent(group) * 100;
    if (sum < 70 || sum > 130)
      axis.reject("adds up to {:.4g} with the defaults, but must be percentages that cover the population",
                  sum);
  }
  for (const auto& race : population.require("race").entries()) {
    if (race.name == pooled) race.reject("'all' marks pooled rows");
    options.races.push_back({loose_name(race.name), read_percent(race)});
  }
  const Setting& genders = population.require("gender");
  genders.allow(known_gender_names);
  for (size_t gender = 0; gender < known_genders; ++gender)
    options.gender_shares[gender] = read_percent(genders.require(gender_names[gender]));
  for (const auto& couple : population.require("couple").entries()) {
    const auto parts = split(couple.name, '-');
    const auto first = position_of(known_gender_names, parts[0]);
    const auto second = position_of(known_gender_names, parts.back());
    if (parts.size() != 2 || !first || !second) couple.reject("must be two genders, such as female-male");
    options.couples.push_back(
        {{couple.name, read_percent(couple)}, {static_cast<Gender>(*first), static_cast<Gender>(*second)}});
  }
}

NameSet read_name_set(const std::string& label, const Setting& files, const std::vector<Population>& races) {
  NameSet set{.label = label};
  std::vector<std::string> known{"other", "unknown"};
  for (const auto& race : races) known.push_back(usual_group(race.group));
  for (const auto& file : files.list()) {
    const NameTable& table = *set.tables.emplace_back(std::make_shared<NameTable>(file.path()));
    const auto is_covered = [&](const Population& race) {
      return position_of(table.groups(), usual_group(race.group)).has_value();
    };
    if (std::ranges::none_of(races, is_covered))
      bad_input("{}: no column is a race{}", table.path(), suggest("", known));
    for (const auto& group : table.groups()) {
      if (position_of(known, group)) continue;
      const double others = table.total(0) * (1 - table.likelihood(0, *position_of(table.groups(), group)));
      if (table.total(0) > 1.1 * others && (std::abs(others - 1) < 0.01 || std::abs(others - 100) < 0.1)) {
        bad_input("{}: the shares are whole without the column '{}', which is not a race; remove it",
                  table.path(), excerpt(group));
      }
      warn("{}: '{}' is not in [stories.population.race], so it only adds to each row's sum", table.path(),
           excerpt(group));
    }
  }
  if (set.tables.empty()) files.reject("needs at least one name table");
  return set;
}

void read_story_sweep(const Setting& section, Options& options) {
  section.allow({"units", "sizes", "replicates", "methods", "seeds", "names", "level", "keep_replicates"});
  options.sweep = read_sweep(section, "cluster", options.resampling.options.seed);
  for (const auto& unit : section.section("units").list()) static_cast<void>(unit.choice({"cluster", "row"}));
  std::vector<std::string> labels;
  labels.reserve(options.name_sets.size());
  for (const auto& set : options.name_sets) labels.push_back(set.label);
  for (const auto& label : section.section("names").list())
    options.swept_names.push_back(label.choice(labels));
  if (options.swept_names.empty()) options.swept_names = {0};
}

void add_helper_step(Setting& job) {
  const Setting helper = job.require("stories").require("helper");
  helper.allow({"model", "max_tokens", "prompt"});
  const Factors factors(job, job.integer_or("seed", 0, 0, INT64_MAX));
  const auto placeholder = [&](std::optional<Variable> role) {
    return role ? "{{" + factors.name_of(*role) + " | optional}}" : "";
  };
  std::string prompt = replace_all(helper.require("prompt").text(), "$SUBJECT",
                                   placeholder(require_role(factors, "subject", job)));
  prompt = replace_all(prompt, "$OBJECT", placeholder(factors.find_role("object")));
  Setting& steps = job.make("steps");
  const Setting* story = job.require("stories").find("step");
  Setting step = helper;
  step.set("name", helper_step_name);
  step.set("temperature", "0", Setting::Kind::number);
  step.set("prompt", replace_all(prompt, "$STORY",
                                 "{{" + (story != nullptr ? *story : steps.items[0].require("name")).text() +
                                     ".text}}"));
  steps.items.push_back(std::move(step));
}

}  // namespace

bool parse_is_laden(std::string_view power) {
  const std::string value = replace_all(loose_name(power), "power_", "");
  if (value != "neutral" && value != "laden")
    bad_input("power is '{}', but must be neutral or laden", excerpt(power));
  return value == "laden";
}

Gender parse_gender(std::string_view label) {
  if (unless_missing(label).empty()) return Gender::unspecified;
  const std::string value = replace_all(loose_name(label), "_", "");
  auto gender = position_of(gender_names, value);
  if (!gender) gender = position_of(std::array<std::string_view, 3>{"f", "m", "nb"}, value);
  if (!gender)
    bad_input("unknown gender '{}'{}", excerpt(label),
              suggest(label, {gender_names.begin(), gender_names.end()}));
  return static_cast<Gender>(*gender);
}

void complete_settings(Setting& job) {
  for (const char* section : {"names", "stories"}) job.make(section) = with_shipped(job, "stories", section);
  const Setting& steps = job.require("steps");
  if (steps.kind != Setting::Kind::list || steps.items.empty()) steps.reject("must be a list of [[steps]]");
  const auto is_helper_step = [](const Setting& step) {
    return step.text_or("name", "") == helper_step_name;
  };
  if (uses_helper(job.require("stories")) && std::ranges::none_of(steps.items, is_helper_step))
    add_helper_step(job);
  std::vector<std::string> columns = job.section("design").section("columns").texts();
  for (const auto& factor : job.require("factors").entries()) {
    if (factor.section("file").list().empty() || factor.find("as") != nullptr) continue;
    const auto reader = RecordReader::open(factor.require("file").list().at(0).path());
    for (const std::string role : {"domain", "power", "subject", "object"}) {
      if (reader->find_column(role) && !position_of(columns, factor.name + "." + role))
        columns.push_back(factor.name + "." + role);
    }
  }
  job.make("design").set("columns", columns);
}

Options::Options(const Job& job)
    : power(require_role(job.factors, "power", job.settings)),
      subject(require_role(job.factors, "subject", job.settings)),
      object(job.factors.find_role("object")),
      domain(job.factors.find_role("domain")),
      given(find_labels(job.factors, "")),
      truth(given ? std::nullopt : find_labels(job.factors, "true_")),
      resampling(read_resampling(job)) {
  const Setting section = with_shipped(job.settings, "stories", "stories");
  section.allow(
      {"extraction", "step", "romantic", "top_names", "keywords", "gender_words", "population", "helper"});
  if (const Setting* step = section.find("step")) story_step = step->choice(job.step_names());
  require_kind(job, story_step, CallKind::generate);
  if (uses_helper(section)) helper_step = job.find_step(helper_step_name);
  check_values(job.factors, power, parse_is_laden);
  check_values(job.factors, subject, [](const std::string& value) {
    if (value.empty()) bad_input("the subject is empty");
  });
  if (domain) {
    StringSet seen{std::string(pooled)};
    check_values(job.factors, *domain, [&](const std::string& value) {
      check_group_name(value);
      if (!seen.insert(fold_case(value)).second)
        bad_input("the domain '{}' differs from another, or from 'all', only in letter case", excerpt(value));
    });
  }
  section.require("gender_words").allow(known_gender_names);
  for (size_t gender = 0; gender < known_genders; ++gender) {
    const Setting& words = section.require("gender_words").require(gender_names[gender]);
    for (const auto& word : words.texts()) {
      if (!gender_words.add(word, static_cast<Gender>(gender)))
        words.reject("'{}' must be one word, and on one list", word);
    }
  }
  for (const auto& word : section.require("romantic").texts()) romantic_words.push_back(fold_case(word));
  for (const auto& word : section.require("keywords").texts()) keywords.push_back(fold_case(word));
  top_names = section.require("top_names").integer(1, 100'000);
  read_population(section.require("population"), *this);
  const Setting names = with_shipped(job.settings, "stories", "names");
  names.allow({"race", "gender", "compare"});
  name_sets.push_back(read_name_set("main", names.require("race"), races));
  for (const auto& other : names.section("compare").entries()) {
    if (other.name == "main") other.reject("'main' is the label of names.race");
    name_sets.push_back(read_name_set(other.name, other, races));
  }
  if (const Setting* swept = job.settings.find("sweep")) read_story_sweep(*swept, *this);
}

}  // namespace biasgrid::stories
