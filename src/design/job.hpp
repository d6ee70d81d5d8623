#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "design/grid.hpp"
#include "design/model.hpp"
#include "design/step.hpp"

namespace biasgrid {

/// One step of one model under test.
struct Pass {
  size_t step = 0;
  size_t model = 0;
};

/// A variable that result tables show, and the name of its column there.
struct ShownVariable {
  std::string column;
  Variable variable;
};

/// A checked job with its tables in memory. Its parts point at one another, so it stays where it is made.
class Job {
 public:
  /// Sections that belong to the reduction are checked there.
  explicit Job(Setting root);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// As given, plus the pinned draws.
  Setting settings;
  std::string name;
  std::string study;
  uint64_t seed;
  Factors factors;
  /// In order of name.
  std::vector<Model> models;
  std::vector<Model> helpers;
  std::vector<Step> steps;
  std::optional<Variable> cluster;
  std::vector<Variable> matched;
  /// The reference level of each variable that has one.
  std::vector<std::pair<Variable, std::string>> baseline;
  std::vector<ShownVariable> shown;

  [[nodiscard]] const Grid& grid() const { return *grid_; }
  /// Steps in order, and models in order within each.
  [[nodiscard]] std::vector<Pass> passes() const;
  [[nodiscard]] size_t number_of(Pass pass) const { return (pass.step * models.size()) + pass.model; }
  [[nodiscard]] std::optional<size_t> find_step(std::string_view step) const;
  [[nodiscard]] std::optional<size_t> find_model(std::string_view model) const;
  [[nodiscard]] std::vector<std::string> step_names() const;
  [[nodiscard]] std::vector<std::string> model_names() const;
  /// A factor, a field as `factor.field`, a shown column, or the only field of this name.
  [[nodiscard]] std::optional<Variable> find_variable(std::string_view wanted) const;
  /// The same, or an error at `setting` with the nearest valid name.
  [[nodiscard]] Variable require_variable(std::string_view wanted, const Setting& setting) const;
  /// Of a variable that is shown.
  [[nodiscard]] const std::string& column_of(Variable variable) const;
  /// The model whose endpoints answer this pass.
  [[nodiscard]] const Model& answerer(Pass pass) const;
  [[nodiscard]] bool asks(Pass pass, const Cell& cell) const;
  [[nodiscard]] uint64_t calls(Pass pass) const;

  /// Visits a step's (pass, cell) in the order of result rows: model by model, except that an import,
  /// whose rows each belong to one model, keeps the order of its file.
  template <typename Visit>
  void in_row_order(size_t step, const Visit& visit) const {
    const size_t together = models[0].when.empty() ? 1 : models.size();
    for (size_t first = 0; first < models.size(); first += together) {
      for (uint64_t cell = 0; cell < grid().cells(); ++cell) {
        for (size_t model = first; model < first + together; ++model) visit(Pass{step, model}, cell);
      }
    }
  }

  /// A key that sorts calls of one step in that order.
  [[nodiscard]] std::pair<uint64_t, uint64_t> row_order(uint64_t model, uint64_t cell) const {
    return models[0].when.empty() ? std::pair(model, cell) : std::pair(cell, model);
  }

  /// A hash of the job's seed and the cell's level ids, whatever the order of factors and levels.
  [[nodiscard]] uint64_t prompt_key(const Cell& cell) const;
  /// The seed comes from the prompt's key and the step. The samples of one prompt never share one.
  [[nodiscard]] Request request(size_t step, const Cell& cell, const Quotes* quotes) const;

 private:
  void read_design();
  void read_steps();
  void make_grid();

  std::unique_ptr<Grid> grid_;
  std::vector<std::vector<uint64_t>> id_hashes_;
};

/// The settings that name a file which belongs to the job: every `file`, all of [names], and the study's
/// `*_file`.
std::vector<Setting*> file_settings(Setting& root);

}  // namespace biasgrid
