#include "stats/model_frame.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace biasgrid {
namespace {

using Transform = Formula::Transform;
constexpr size_t most_columns = 5000;

/// R's rule: a factor drops its first level if the rest of its term is empty or lies inside an earlier term.
bool has_margin(const std::vector<Formula::Term>& terms, size_t term, size_t predictor) {
  const auto holds_rest = [&](const Formula::Term& earlier) {
    return std::ranges::all_of(terms[term], [&](size_t other) {
      return other == predictor || position_of(earlier, other).has_value();
    });
  };
  return terms[term].size() == 1 ||
         std::any_of(terms.begin(), terms.begin() + static_cast<ptrdiff_t>(term), holds_rest);
}

}  // namespace

double ModelFrame::Variable::value(uint32_t row) const {
  const double number = numbers[row];
  if (transform == Transform::none) return number;
  if (transform == Transform::scale) return (number - centre) / spread;
  return transform == Transform::log ? std::log(number) : std::sqrt(number);
}

uint32_t ModelFrame::Variable::level(uint32_t row) const {
  const uint32_t place = place_of(row);
  return place == reference ? 0 : place + (place < reference ? 1 : 0);
}

ModelFrame::ModelFrame(const Formula& formula, std::vector<Variable> variables)
    : variables_(std::move(variables)) {
  fixed_ = make_matrix(formula, formula.fixed);
  for (const auto& [effects, group] : formula.random) {
    auto same = std::ranges::find_if(groupings_, [&](const Grouping& other) {
      return std::ranges::is_permutation(other.predictors, group);
    });
    if (same == groupings_.end()) same = groupings_.insert(same, {formula.label(group), group});
    same->blocks.push_back(make_matrix(formula, effects));
  }
}

ModelFrame::Matrix ModelFrame::make_matrix(const Formula& formula, const Formula::Terms& terms) const {
  Matrix matrix;
  if (terms.intercept) {
    matrix.names_.emplace_back("(Intercept)");
    matrix.terms_.emplace_back();
  }
  // Without an intercept, the first factor keeps all its levels.
  bool lacks_intercept = !terms.intercept;
  for (size_t term = 0; term < terms.terms.size(); ++term) {
    Matrix::Term& coded = matrix.terms_.emplace_back(Matrix::Term{.offset = matrix.size()});
    std::vector<std::string> names{""};
    for (const size_t predictor : terms.terms[term]) {
      const std::string& label = formula.predictors[predictor].label;
      std::vector<std::string> levels = variables_[predictor].names;
      if (levels.size() == 1)
        bad_input("{} has only the level '{}', so it has no effect to estimate", label, levels[0]);
      const bool drops_first = !levels.empty() && !std::exchange(lacks_intercept, false) &&
                               has_margin(terms.terms, term, predictor);
      coded.parts.push_back({predictor, drops_first ? 1U : 0U, names.size()});
      if (levels.empty()) levels.emplace_back();
      if (matrix.size() + (names.size() * levels.size()) > most_columns) {
        bad_input("{} has {} levels, which makes more than {} columns; is it a group, as in (1 | {})?", label,
                  levels.size(), most_columns, label);
      }
      std::vector<std::string> longer;
      for (size_t level = drops_first ? 1 : 0; level < levels.size(); ++level) {
        for (const auto& name : names)
          longer.push_back(name + (name.empty() ? "" : ":") + label + levels[level]);
      }
      names = std::move(longer);
    }
    matrix.names_.insert(matrix.names_.end(), names.begin(), names.end());
  }
  return matrix;
}

double ModelFrame::response(uint32_t row) const {
  return variables_[0].names.empty() ? variables_[0].value(row) : variables_[0].level(row);
}

void ModelFrame::fill(const Matrix& matrix, uint32_t row, double* out, size_t stride) const {
  for (const auto& term : matrix.terms_) {
    size_t column = term.offset;
    double value = 1;
    for (const auto& part : term.parts) {
      const Variable& variable = variables_[part.predictor];
      if (variable.names.empty()) {
        value *= variable.value(row);
      } else if (const uint32_t level = variable.level(row); level >= part.first_level) {
        column += (level - part.first_level) * part.stride;
      } else {
        value = 0;
      }
    }
    if (value != 0) out[column * stride] = value;
  }
}

ModelFrame::Codes ModelFrame::codes(const Grouping& grouping, const Sample& sample) const {
  Codes codes{.of_row = grouping.inside_clusters && !sample.copies.empty()
                            ? sample.copies
                            : std::vector<uint32_t>(sample.rows.size())};
  for (const size_t predictor : grouping.predictors) {
    std::unordered_map<uint64_t, uint32_t> numbers;
    codes.examples.clear();
    uint64_t last_key = UINT64_MAX;
    for (size_t i = 0; i < sample.rows.size(); ++i) {
      const uint64_t key = (uint64_t{codes.of_row[i]} << 32) | variables_[predictor].place_of(sample.rows[i]);
      codes.of_row[i] = std::exchange(last_key, key) == key
                            ? codes.of_row[i - 1]
                            : numbers.try_emplace(key, numbers.size()).first->second;
      if (codes.of_row[i] == codes.examples.size()) codes.examples.push_back(sample.rows[i]);
    }
  }
  return codes;
}

std::string ModelFrame::level_name(const Grouping& grouping, uint32_t row) const {
  std::vector<std::string> parts;
  for (const size_t predictor : grouping.predictors)
    parts.push_back(variables_[predictor].levels[variables_[predictor].place_of(row)]);
  return join(parts, ":");
}

void ModelFrame::set_clusters(const Sample& sample, std::span<const uint32_t> cluster_of_row) {
  for (auto& grouping : groupings_) {
    const Codes levels = codes(grouping, sample);
    std::vector<uint32_t> cluster_of_level(levels.examples.size());
    for (size_t i = 0; i < sample.rows.size(); ++i) cluster_of_level[levels.of_row[i]] = cluster_of_row[i];
    grouping.inside_clusters = true;
    for (size_t i = 0; i < sample.rows.size(); ++i) {
      if (cluster_of_level[levels.of_row[i]] != cluster_of_row[i]) grouping.inside_clusters = false;
    }
  }
}

}  // namespace biasgrid
