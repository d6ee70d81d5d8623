#pragma once

#include <optional>
#include <string>
#include <vector>

#include "design/call.hpp"
#include "design/options.hpp"
#include "design/template.hpp"

namespace biasgrid {

/// One pass over the grid.
struct Step {
  struct Turn {
    std::string role;
    /// The job's key that holds the text, for messages.
    std::string key;
    Template text;
  };

  std::string name;
  CallKind kind = CallKind::generate;
  std::vector<Turn> turns;
  Template prefill;
  bool raw = false;
  Sampling sampling;
  /// The answer's text starts with the prefill.
  bool keeps_prefill = false;
  /// Only a score step has them.
  std::optional<OptionSet> options;
  Conditions when;
  /// The helper that answers, in place of the model under test.
  std::optional<size_t> helper;
  Template::Uses uses;

  /// Everything but the seed.
  [[nodiscard]] Request render(const Cell& cell, const Quotes* quotes) const;
  /// Puts a kept prefill before the answer's text, and marks reasoning that never ends as truncated.
  void complete(const Request& request, Answer& answer) const;
  /// The variables that this cell's request is made from.
  [[nodiscard]] std::set<Variable> trace(const Cell& cell) const;
};

Step read_step(const Setting& setting, const Factors& factors, const std::vector<Step>& earlier,
               const std::vector<std::string>& helpers);

}  // namespace biasgrid
