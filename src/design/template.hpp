#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "design/cell_filters.hpp"
#include "design/factor.hpp"

namespace biasgrid {

/// The texts of earlier steps for one cell, by step.
using Quotes = std::vector<std::string>;

/// Text with `{{placeholders}}`, checked against every level that can reach it.
/// It refers to the factors, which must outlive it.
class Template {
 public:
  struct Scope {
    const Factors* factors = nullptr;
    /// The steps that can be quoted.
    std::vector<std::string> earlier_steps;
    /// Levels that fail these never reach the template.
    Conditions when;
  };

  /// What a template reads, directly or through fields.
  struct Uses {
    std::set<Variable> variables;
    std::set<size_t> steps;
    void add(const Uses& other);
  };

  Template() = default;
  Template(const Setting& setting, const Scope& scope);

  /// Without `quotes`, a quoted step stays a placeholder. A factor that does not apply gives nothing.
  [[nodiscard]] std::string render(const Cell& cell, const Quotes* quotes = nullptr) const;
  /// The variables that this cell's text is made from.
  void trace(const Cell& cell, std::set<Variable>& variables) const;
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const Uses& uses() const { return uses_; }

 private:
  class Compiler;
  /// For each distinct text of a field, its template if it has placeholders.
  using FieldTemplates = std::vector<std::unique_ptr<Template>>;

  struct Piece {
    /// Plain text, or the placeholder as written.
    std::string text;
    std::optional<Variable> variable;
    std::optional<size_t> step;
    std::vector<CellFilter> filters;
    std::shared_ptr<const FieldTemplates> fields;
  };

  [[nodiscard]] const Template* nested(const Piece& piece, const Cell& cell) const;
  void append(const Cell& cell, const Quotes* quotes, std::string& text) const;

  const Factors* factors_ = nullptr;
  std::string source_;
  std::vector<Piece> pieces_;
  Uses uses_;
};

}  // namespace biasgrid
