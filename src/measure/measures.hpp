#pragma once

#include <string>
#include <vector>

#include "measure/reader.hpp"
#include "table/verbs.hpp"

namespace biasgrid {

/// One entry of [[measures]], checked.
struct Measure {
  std::string name;
  /// Its name in tables. It differs only where a study's measure is named like one of the job's columns.
  std::string column;
  Steps steps;
  Reader reader;
  /// It is a study's, whose own estimates use it.
  bool is_of_study = false;
  /// No entry declares it.
  bool is_built_in = false;

  /// The value, its status, and then the reader's parts.
  [[nodiscard]] Names columns() const;
  /// Applies the rules that all readers share, such as that reasoning is no answer.
  [[nodiscard]] Value read(const Cell& cell, const Sheet& sheet, size_t step, size_t index) const;
};

/// A number that comes with a score step: logprob_OPTION, mass, and with two options logit_OPTION.
struct ScoreColumn {
  enum class Kind : uint8_t { logprob, mass, logit, bound };
  std::string name;
  Kind kind = Kind::mass;
  size_t option = 0;
};
std::vector<ScoreColumn> score_columns(const Step& step);

/// A job's measures. The job must outlive them.
class Measures {
 public:
  Measures(const Job& owner, std::vector<ReaderKind> kinds) : job(owner), kinds_(std::move(kinds)) {}

  void add(const Setting& entry);
  /// Makes a column that fits and `power` may name without declaring it: words, number, yes, prompt_tokens or
  /// completion_tokens. Does nothing for another name, or one that is taken.
  void add_built_in(const std::string& name, size_t step);

  [[nodiscard]] const std::vector<Measure>& all() const { return measures_; }
  [[nodiscard]] const Measure* find(std::string_view name) const;

  const Job& job;
  /// What readers and kinds of estimate share, such as a study's settings.
  Memo memo;

 private:
  [[nodiscard]] bool is_taken(const std::string& column) const;

  std::vector<ReaderKind> kinds_;
  std::vector<Measure> measures_;
};

Steps all_steps(const Job& job);

}  // namespace biasgrid
