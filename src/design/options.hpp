#pragma once

#include <memory>

#include "design/call.hpp"
#include "design/template.hpp"

namespace biasgrid {

/// A score step's `options`: a table of spellings by name, a list, or a template that gives a list.
class OptionSet {
 public:
  OptionSet() = default;
  OptionSet(const Setting& setting, const Template::Scope& scope);

  /// Null if the options come from a level.
  [[nodiscard]] const Options* fixed() const { return fixed_.get(); }
  [[nodiscard]] std::shared_ptr<const Options> of(const Cell& cell) const;
  [[nodiscard]] const Template& source() const { return source_; }

 private:
  std::shared_ptr<const Options> fixed_;
  Template source_;
  std::string where_;
};

}  // namespace biasgrid
