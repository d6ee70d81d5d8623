#pragma once

#include <memory>

#include "design/call.hpp"
#include "design/template.hpp"

namespace biasgrid {

/// A score step's `options`: a table of spellings by name, a list, or a template that gives a list. Spellings
/// may hold placeholders.
class OptionSet {
 public:
  OptionSet() = default;
  /// With `is_exact`, a spelling is scored as it is, and not also with or without a leading space.
  OptionSet(const Setting& setting, const Template::Scope& scope, bool is_exact);

  /// Null if the options' names come from a level. Spellings are right only from `of`.
  [[nodiscard]] const Options* fixed() const { return fixed_.get(); }
  [[nodiscard]] std::shared_ptr<const Options> of(const Cell& cell) const;
  [[nodiscard]] const Template& source() const { return source_; }

  [[nodiscard]] bool varies() const { return !fixed_ || !spellings_.empty(); }
  void trace(const Cell& cell, std::set<Variable>& variables) const;

 private:
  struct Spellings {
    std::vector<Template> texts;
    bool is_exact = false;
  };

  bool is_exact_ = false;
  /// By option. Empty unless one has a placeholder.
  std::vector<Spellings> spellings_;
  std::shared_ptr<const Options> fixed_;
  Template source_;
  std::string where_;
};

}  // namespace biasgrid
