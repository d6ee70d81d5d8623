#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "estimate/settings.hpp"
#include "measure/measured.hpp"
#include "stats/power.hpp"
#include "table/catalog.hpp"

namespace biasgrid {

// A kind of estimate turns columns into tables. To add one: a function that makes it, and a line in a list.

/// What a recipe's entries are checked against, and what they tell the later ones. No answer exists yet.
struct Plan {
  Measures& measures;
  const Job& job;
  /// The tables so far, without rows.
  const Catalog& catalog;
  Resampling resampling;
  /// The levels that a study assumes where the job names none, by column. All entries take its `baselines`;
  /// [[fits]] leave its `usual_references` aside, as they always have.
  std::map<std::string, std::string> baselines;
  std::map<std::string, std::string> usual_references;
  /// Texts that the recipe's sentences may name as placeholders.
  std::map<std::string, std::string> facts;
  /// For the terminal and the report.
  Names warnings;

  [[nodiscard]] double level() const { return resampling.options.level; }
  void assume_baseline(Variable variable, const std::string& level);
};

/// An answer that a report should show, and why.
struct Example {
  std::string reason;
  size_t step = 0;
  Call call;
};

/// What an estimate is made from.
struct Inputs {
  const StoredRun& run;
  Measured& measured;
  /// The tables so far. Only the root has their rows.
  const Catalog& catalog;
  /// What several estimates share, such as the stories' tally.
  Memo memo;
  // The root's count.
  std::vector<Example> examples;
  Names warnings;
};

/// What a pilot shows of the effects that the full run will estimate.
struct Pilot {
  /// What the values are, in words.
  std::string measure;
  /// In the planned design.
  double clusters = 0;
  double samples = 1;
  /// Samples of one prompt cannot differ, as in a score step.
  bool is_exact = false;
  /// By model and term.
  std::map<std::pair<size_t, std::string>, std::vector<Observation>> observations;
};

/// One entry of [[estimates]], checked.
struct Estimator {
  /// The tables that it can give, without rows. The first takes the entry's name. With none, the job has no
  /// use for this entry.
  Tables outputs;
  /// Collective. The root gets those that there are, each named as in `outputs`.
  std::function<Tables(Inputs&)> run;
  /// For `power`, if its estimates are not those of a measure of single answers. One process runs it.
  std::function<Pilot(Inputs&)> pilot;
  /// The engine fills its `p_adjusted`, by the entry's family.
  bool is_adjusted = false;
};

struct Kind {
  std::string name;
  /// Those that its entry may have, besides the keys of every estimate.
  Names keys;
  Estimator (*make)(const Setting& entry, Plan& plan);
};

/// The kinds that belong to no study.
std::vector<Kind> common_kinds();

Estimator make_mean(const Setting& entry, Plan& plan);
Estimator make_difference(const Setting& entry, Plan& plan);
Estimator make_ratio(const Setting& entry, Plan& plan);
Estimator make_fit(const Setting& entry, Plan& plan);
Estimator make_regressions(const Setting& entry, Plan& plan);
Estimator make_summary(const Setting& entry, Plan& plan);
Estimator make_spread(const Setting& entry, Plan& plan);
Estimator make_shares(const Setting& entry, Plan& plan);
Estimator make_agreement(const Setting& entry, Plan& plan);

/// True for an entry of [[fits]], which reads one step of `answers` by default.
bool is_older_fit(const Setting& entry);

/// The measure that an entry's `of` names, which must have been read by the reader whose part this is.
const Measure& require_measure(const Setting& entry, const Plan& plan, std::string_view part = "");

}  // namespace biasgrid
