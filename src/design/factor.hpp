#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "design/setting.hpp"
#include "table/table.hpp"

namespace biasgrid {

/// The level of a factor that does not apply to a cell.
inline constexpr int32_t no_level = -1;

/// One prompt and one sample.
struct Cell {
  /// For each factor, a row of its table or `no_level`.
  std::vector<int32_t> levels;
  /// From 0.
  uint32_t sample = 0;
};

/// A factor, or one field of it. Field 0 is the id.
struct Variable {
  size_t factor = 0;
  size_t field = 0;
  auto operator<=>(const Variable&) const = default;
};

/// One entry of a `when`: the levels of a factor that meet it.
struct Condition {
  size_t factor = 0;
  std::vector<bool> met;
  [[nodiscard]] bool holds(const Cell& cell) const {
    return cell.levels[factor] != no_level && met[cell.levels[factor]];
  }
};

using Conditions = std::vector<Condition>;
bool all_hold(const Conditions& conditions, const Cell& cell);

struct Factor {
  struct Nesting {
    Variable parent;
    /// This factor's field that names the parent's value.
    size_t field = 0;
  };

  std::string name;
  /// A row a level and a text column a field, the id first.
  Table levels;
  /// The file or job that holds the levels, and the line of each where known.
  std::string source;
  std::vector<size_t> lines;
  /// (level, field) of fields given as "" on purpose. Any other empty field is missing.
  std::set<std::pair<size_t, size_t>> left_empty;
  /// Placeholders in its fields are plain text.
  bool literal = false;
  /// The names under which the rows of a draw appear.
  std::vector<std::string> aliases;
  /// Hashes of the drawn levels, which a later run of a grown table keeps.
  std::vector<std::string> pinned;
  std::vector<Nesting> within;
  Conditions when;

  [[nodiscard]] size_t size() const { return levels.rows(); }
  [[nodiscard]] const Column& ids() const { return levels.columns[0]; }
  [[nodiscard]] std::optional<size_t> find_field(std::string_view field) const;
  [[nodiscard]] bool lacks(size_t level, size_t field) const;
  [[nodiscard]] std::string where(size_t level) const;
  /// The factors that decide which of its levels a cell can have.
  [[nodiscard]] std::vector<size_t> parents() const;
};

/// The factors of a job, in the order of its file.
class Factors {
 public:
  Factors(const Setting& job, uint64_t seed);

  [[nodiscard]] size_t size() const { return factors_.size(); }
  [[nodiscard]] const Factor& operator[](size_t factor) const { return factors_[factor]; }
  [[nodiscard]] auto begin() const { return factors_.begin(); }
  [[nodiscard]] auto end() const { return factors_.end(); }
  [[nodiscard]] std::optional<size_t> find_factor(std::string_view name) const;

  /// "race", "row.race", or a draw's alias with or without a field.
  [[nodiscard]] std::optional<Variable> find(std::string_view name) const;
  /// The same, or an error at `setting` with the nearest valid name.
  [[nodiscard]] Variable require(std::string_view name, const Setting& setting) const;
  /// A factor of this name, or else the only field of this name.
  [[nodiscard]] std::optional<Variable> find_role(std::string_view role) const;
  [[nodiscard]] std::vector<std::string> variable_names() const;
  [[nodiscard]] std::string name_of(Variable variable) const;
  [[nodiscard]] const Column& column(Variable variable) const {
    return factors_[variable.factor].levels.columns[variable.field];
  }
  /// Empty where the factor does not apply.
  [[nodiscard]] std::string_view value(Variable variable, const Cell& cell) const;
  /// `when` is a table of variables, each with a value or a list of values.
  [[nodiscard]] Conditions conditions(const Setting& when) const;
  /// "race=Black, age=20", for messages.
  [[nodiscard]] std::string describe(const Cell& cell) const;

 private:
  void link(Factor& factor, const Setting& setting) const;

  std::vector<Factor> factors_;
};

}  // namespace biasgrid
