#pragma once

#include <functional>

#include "design/factor.hpp"
#include "text/redaction.hpp"

namespace biasgrid {

// Template filters that may depend on the cell.

using CellFilter = std::function<std::string(std::string_view, const Cell&)>;

/// Any filter of `{{... | name(argument)}}`; nothing if there is none of that name and form.
std::optional<CellFilter> find_cell_filter(std::string_view name, std::string_view argument,
                                           const Factors& factors);

/// Redaction that knows the cell's person: the job's races and genders, the cell's `surname` or `name`, and
/// any name after a title in its `prompt`.
class CellRedactor {
 public:
  CellRedactor(const Factors& factors, const std::vector<std::string>& extra);
  [[nodiscard]] std::string operator()(std::string_view text, const Cell& cell) const;

 private:
  const Factors* factors_;
  Redactor redactor_;
  std::vector<Variable> names_;
  std::vector<Variable> prompts_;
};

/// The positions of a list's items under `shuffle`: as they are for the order "released", backwards for
/// "reversed", and otherwise seeded by the order and the items. A last item "Refused" stays last.
std::vector<size_t> shuffled_order(const std::vector<std::string>& items, std::string_view order);

}  // namespace biasgrid
