#include "stats/model_frame.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

using Transform = Formula::Transform;
constexpr size_t most_columns = 5000;

std::pair<double, double> mean_and_deviation(const Column& column, const Rows& rows) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const uint32_t row : rows) {
    if (is_missing(column, row)) continue;
    ++count;
    sum += column.numbers[row];
  }
  for (const uint32_t row : rows) {
    if (!is_missing(column, row))
      squares += (column.numbers[row] - (sum / count)) * (column.numbers[row] - (sum / count));
  }
  return {sum / count, std::sqrt(squares / (count - 1))};
}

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
  const double number = column->numbers[row];
  if (transform == Transform::none) return number;
  return transform == Transform::scale ? (number - centre) / spread
         : transform == Transform::log ? std::log(number)
                                       : std::sqrt(number);
}

uint32_t ModelFrame::Variable::level(uint32_t row) const {
  const uint32_t place = levels->of(row);
  return place == reference ? 0 : place + (place < reference ? 1 : 0);
}

ModelFrame::ModelFrame(const Formula& formula, const Data& data, const Rows& all_rows, const Rows& rows,
                       const std::map<std::string, std::string>& references) {
  for (const auto& [name, transform, label] : formula.predictors) {
    Variable& variable =
        variables_.emplace_back(Variable{.column = &data.table[name], .transform = transform});
    if (variable.column->type == Column::Type::text || transform == Transform::factor) {
      variable.names = variable.levels.emplace(*variable.column, rows).names();
      const auto wanted = references.find(name);
      if (wanted == references.end()) continue;
      const auto number =
          variable.column->type == Column::Type::text ? std::nullopt : parse_number(wanted->second);
      const auto place = find_loosely(variable.names, number ? format_number(*number) : wanted->second);
      if (!place)
        bad_input("the reference '{}' is not a level of {}{}", wanted->second, name,
                  suggest(wanted->second, variable.names));
      variable.reference = narrow<uint32_t>(*place);
      std::rotate(variable.names.begin(), variable.names.begin() + variable.reference,
                  variable.names.begin() + variable.reference + 1);
      continue;
    }
    if (transform == Transform::scale)
      std::tie(variable.centre, variable.spread) = mean_and_deviation(*variable.column, all_rows);
    if (!(variable.spread > 0)) bad_input("{} is undefined, since {} has only one value", label, name);
    for (size_t i = 0; i < rows.size() && transform > Transform::factor; ++i) {
      if (!std::isfinite(variable.value(rows[i])))
        bad_input("{} is undefined at {}", label, data.describe_rows({&rows[i], 1}));
    }
  }
  fixed_ = make_matrix(formula, formula.fixed);
  for (const auto& [effects, group] : formula.random) {
    auto same = std::ranges::find_if(groupings_, [&](const Grouping& other) {
      return std::ranges::is_permutation(other.predictors, group);
    });
    if (same == groupings_.end()) same = groupings_.insert(same, {formula.label(group), group});
    same->blocks.push_back(make_matrix(formula, effects));
    for (const size_t predictor : group) {
      if (!variables_[predictor].levels)
        variables_[predictor].levels.emplace(*variables_[predictor].column, rows);
    }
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
      const uint64_t key =
          (uint64_t{codes.of_row[i]} << 32) | variables_[predictor].levels->of(sample.rows[i]);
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
    parts.push_back(variables_[predictor].column->format(row));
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
