#include "analysis/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/missing.hpp"
#include "analysis/present.hpp"
#include "base/strings.hpp"
#include "design/recipe_file.hpp"
#include "measure/completeness.hpp"
#include "measure/views.hpp"
#include "studies/study.hpp"
#include "table/query.hpp"

namespace biasgrid {
namespace {

const Names keys_of_every_table = words_of("name optional store constants");
const Names keys_of_every_estimate =
    keys_of_every_table + words_of("kind label primary favourable equivalent");

/// Only these were taken when [[fits]] was released.
const Names always_taken = words_of("answers completeness examples");
const Names taken_since = words_of("cells findings missing option_scores candidates");

std::vector<Setting> estimates_of(const Setting& recipe) {
  std::vector<Setting> entries = recipe.section("estimates").list();
  std::ranges::move(recipe.section("fits").list(), std::back_inserter(entries));
  return entries;
}

/// Checks entries one by one, and keeps the columns of the tables that they give.
class Planner {
 public:
  Planner(Recipe& recipe, Recipe::Checking checking)
      : plan{recipe.measures, recipe.measures.job, catalog, read_resampling(recipe.measures.job)},
        recipe_(recipe),
        checking_(checking) {
    add_views(catalog, recipe.measures, nullptr);
    catalog.add(schema_of("completeness", completeness_columns()));
  }

  /// Both lists keep their order, and an entry waits for the other list only if it needs a table from there.
  void add_all(const std::vector<Setting>& tables, const std::vector<Setting>& estimates) {
    std::array queues{std::span(estimates), std::span(tables)};
    while (!queues[0].empty() || !queues[1].empty()) {
      std::vector<UnknownName> stuck;
      const auto advances = [&](std::span<const Setting>& queue) {
        try {
          if (queue.empty()) return false;
          add(queue[0], &queue == &queues[1]);
          queue = queue.subspan(1);
          return true;
        } catch (const UnknownName& error) {
          stuck.push_back(error);
          return false;
        }
      };
      if (!std::ranges::any_of(queues, advances)) give_up(queues, stuck);
    }
  }

  Catalog catalog;
  Plan plan;

 private:
  /// Blames the entry whose unknown name is not just that of an entry still to come, and drops it if it may
  /// be.
  void give_up(std::array<std::span<const Setting>, 2>& queues, const std::vector<UnknownName>& stuck) {
    const auto has_name = [&](const Setting& entry) { return entry.text_or("name", "") == stuck[0].name; };
    const size_t blamed = queues[0].empty() || std::ranges::any_of(queues[1], has_name) ? 1 : 0;
    const UnknownName& error = blamed == 0 ? stuck.front() : stuck.back();
    const Setting& entry = queues[blamed][0];
    queues[blamed] = queues[blamed].subspan(1);
    if (entry.flag("optional")) return;
    if (checking_ == Recipe::Checking::new_job || !is_older_fit(entry) ||
        entry.text_or("table", "answers") == "answers")
      throw UnknownName(error.name, error.what());
    const auto complain = [message = std::string(error.what())](Inputs&) -> Tables {
      throw SharedError(ExitStatus::bad_input, message);
    };
    recipe_.stages.push_back({entry, entry.require("name").text(), {.run = complain}});
  }

  void add(const Setting& entry, bool is_table) {
    Estimator estimator = is_table ? make_table(entry) : make_estimate(entry);
    const Setting& name = entry.require("name");
    if (estimator.outputs.empty()) return;
    estimator.outputs[0].name = name.text();
    for (Table& output : estimator.outputs) {
      check_name(output.name, name, is_older_fit(entry));
      for (const auto& constant : entry.section("constants").entries()) {
        if (output.find(constant.name) != nullptr) constant.reject("the table has such a column already");
        add_constant(output, constant.name, fill_facts(constant, plan.facts));
      }
      catalog.add(output);
    }
    recipe_.stages.push_back({entry, name.text(), std::move(estimator)});
  }

  void check_name(const std::string& name, const Setting& where, bool is_older) const {
    if (name.empty() || name.find_first_of("/.") != std::string::npos || position_of(always_taken, name) ||
        (!is_older &&
         (position_of(taken_since, name) || name.starts_with("sqlite_") || catalog.is_view(name))))
      where.reject("'{}' cannot name a table", name);
    for (const auto& stage : recipe_.stages) {
      // A released job's fit keeps a name that a study has since given to a table of its own making.
      if (is_older && !is_older_fit(stage.entry) &&
          (checking_ == Recipe::Checking::stored_job || stage.entry.text_or("store", "") == "false"))
        continue;
      if (find_table(stage.estimator.outputs, name) != nullptr)
        where.reject("there is a table '{}' already; each needs a name of its own", name);
    }
  }

  Estimator make_table(const Setting& entry) {
    entry.allow(keys_of_every_table + Names{"sql"});
    const Setting& sql = entry.require("sql");
    const Query query = sql.blame([&] { return Query(sql.text(), catalog); });
    for (const auto& column : query.columns()) {
      if (column.find('/') != std::string::npos || column == ".")
        sql.reject("the column '{}' needs a plain name; give it one with AS", column);
    }
    const auto run = [query](Inputs& inputs) {
      Tables tables;
      inputs.run.parallel.on_root([&] { tables.push_back(query.run(inputs.catalog)); });
      return tables;
    };
    // A trial on the design's first rows finds a query that never ends.
    return {{sql.blame([&] { return query.run(catalog); })}, run};
  }

  Estimator make_estimate(const Setting& entry) {
    Names names;
    for (const auto& kind : kinds_) names.push_back(kind.name);
    const Kind& kind =
        kinds_[is_older_fit(entry) && entry.find("kind") == nullptr ? *position_of(names, "fit")
                                                                    : entry.require("kind").choice(names)];
    entry.allow(keys_of_every_estimate + kind.keys);
    static_cast<void>(entry.flag("primary") || entry.flag("store") ||
                      entry.number_or("equivalent", 0, 0, HUGE_VAL) > 0);
    if (const Setting* side = entry.find("favourable")) static_cast<void>(side->choice({"high", "low"}));
    return kind.make(entry, plan);
  }

  Recipe& recipe_;
  Recipe::Checking checking_;
  std::vector<Kind> kinds_ = all_kinds();
};

/// The names in an estimate that could be those of built-in measures.
Names columns_named(const Setting& entry) {
  Names names;
  for (const char* key : {"of", "by", "cluster", "strata"}) {
    for (const auto& item : entry.section(key).list()) names.push_back(item.value);
  }
  for (const auto& item : entry.section("where").items) names.push_back(item.name);
  if (const Setting* formula = entry.find("formula")) {
    for (const auto& predictor : formula->blame([&] { return Formula(formula->text()); }).predictors)
      names.push_back(predictor.column);
  }
  return names;
}

void check_other_sections(const Job& job) {
  Setting settings = job.settings;
  for (const Setting* file : file_settings(settings)) static_cast<void>(file->path());
  if (const Setting* sweep = job.settings.find("sweep"); sweep != nullptr && job.study != "stories")
    sweep->reject("is a section of the story study; for other tables use `biasgrid sweep`");
  job.settings.section("results").allow({"text"});
}

}  // namespace

Measures read_measures(const Job& job, const Setting& recipe) {
  Measures measures(job, all_readers());
  for (const auto& entry : recipe.section("measures").list()) measures.add(entry);
  for (const auto& entry : estimates_of(recipe)) {
    if (!position_of(std::array{"cells", "answers"}, entry.text_or("table", "cells"))) continue;
    const Setting* step = entry.find("step");
    for (const auto& name : columns_named(entry))
      measures.add_built_in(name, step != nullptr ? step->choice(job.step_names()) : job.steps.size() - 1);
  }
  return measures;
}

Recipe::Recipe(const Job& job, Checking checking)
    : entries(recipe_of(job.settings)),
      measures(read_measures(job, entries)),
      stores_text(job.settings.section("results").flag("text")) {
  check_other_sections(job);
  Planner planner(*this, checking);
  if (estimates_of(entries).empty()) {
    auto defaults = default_estimates(measures);
    const auto tables = entries.section("tables").list();
    std::erase_if(defaults, [&](const Setting& entry) {
      return std::ranges::any_of(tables, [&](const Setting& table) {
        return table.text_or("name", "") == entry.text_or("name", "");
      });
    });
    if (!defaults.empty())
      entries.make("estimates") = {
          .kind = Setting::Kind::list, .name = "estimates", .items = std::move(defaults)};
  }
  planner.add_all(entries.section("tables").list(), estimates_of(entries));
  if (auto stage = plan_missing(*this, planner.plan)) stages.push_back(std::move(*stage));
  for (const auto& [name, text] : planner.plan.facts) entries.make("facts").set(name, text);
  warnings = planner.plan.warnings;
  check_presentation({job.settings, entries, planner.catalog});
}

}  // namespace biasgrid
