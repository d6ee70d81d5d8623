#include "analysis/execute.hpp"

#include <algorithm>
#include <map>

#include "analysis/examples.hpp"
#include "analysis/present.hpp"
#include "analysis/readings.hpp"
#include "base/strings.hpp"
#include "estimate/adjust.hpp"
#include "measure/completeness.hpp"
#include "measure/views.hpp"

namespace biasgrid {
namespace {

class Executor {
 public:
  Executor(const Recipe& recipe, Measured& measured)
      : inputs{measured.run, measured, catalog}, parallel_(measured.run.parallel) {
    add_views(catalog, recipe.measures, &measured);
    for (const auto& fact : recipe.entries.section("facts").items) facts_[fact.name] = fact.value;
  }

  void keep(Table table, bool is_stored) {
    if (position_of(stored, table.name)) bad_input("there is a table '{}' already", table.name);
    if (is_stored) stored.push_back(table.name);
    catalog.add(std::move(table));
  }

  /// Collective. An optional entry whose input was never made is passed over.
  void run(const Stage& stage) {
    const auto lacks_input = [&] {
      return stage.entry.flag("optional") && !catalog.has(stage.entry.text_or("table", "cells"));
    };
    if (parallel_.from_root(lacks_input)) return;
    Tables tables = stage.estimator.run(inputs);
    parallel_.on_root([&] {
      for (Table& table : tables) {
        if (table.name.empty()) table.name = stage.name;
        for (const auto& constant : stage.entry.section("constants").items)
          add_constant(table, constant.name, fill_facts(constant, facts_));
        keep(std::move(table), stage.entry.text_or("store", "true") == "true");
      }
      if (stage.estimator.is_adjusted && !tables.empty()) adjust(stage);
    });
  }

  Catalog catalog;
  Inputs inputs;
  Names stored;

 private:
  /// The primary estimates of a model are one family. Any other estimate is a family of its own.
  void adjust(const Stage& stage) {
    if (stage.entry.flag("primary")) primary_.push_back(stage.name);
    Tables family;
    for (const auto& name : stage.entry.flag("primary") ? primary_ : Names{stage.name})
      family.push_back(catalog.release(name));
    std::vector<Table*> members;
    for (auto& table : family) members.push_back(&table);
    adjust_within_models(members, "p_value", "p_adjusted");
    for (auto& table : family) catalog.add(std::move(table));
  }

  Parallel& parallel_;
  std::map<std::string, std::string> facts_;
  Names primary_;
};

/// A study's own estimate cannot fail alone, since the study's other tables and its report rest on it.
bool may_fail(const Stage& stage) {
  return stage.entry.find("kind") == nullptr ||
         std::ranges::count(common_kinds(), stage.entry.text_or("kind", ""), &Kind::name) > 0;
}

}  // namespace

Analysis execute(const Recipe& recipe, Measured& measured, Names warnings) {
  const StoredRun& run = measured.run;
  Analysis analysis;
  Executor executor(recipe, measured);
  run.parallel.on_root([&] { executor.keep(completeness_table(run), true); });
  for (const auto& stage : recipe.stages) {
    try {
      executor.run(stage);
    } catch (const SharedError& error) {
      if (error.status() == ExitStatus::work_left || !may_fail(stage)) throw;
      analysis.problems.push_back(fmt::format("{}: {}", stage.entry.key, error.what()));
    }
  }
  run.parallel.on_root([&] {
    measured.warn_of_low_mass();
    executor.keep(example_table(run, executor.inputs.examples), true);
    const auto& origins = run.ledger.origins({0, 0});
    const Subject subject{run.job.settings, recipe.entries, executor.catalog,
                          !origins.empty() && origins[0].endpoint == "import", run.ledger.simulated()};
    analysis.warnings = std::move(warnings) + recipe.warnings + executor.inputs.warnings;
    analysis.presentation = present(subject, analysis.problems + analysis.warnings);
    describe_readings(measured, analysis.presentation);
    for (const auto& name : executor.stored) analysis.tables.push_back(executor.catalog.release(name));
  });
  return analysis;
}

}  // namespace biasgrid
