#include "estimate/model_data.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "stats/means.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

using Transform = Formula::Transform;

void set_levels(ModelFrame::Variable& variable, const Column& column, const Rows& rows) {
  const auto levels = std::make_shared<const Levels>(column, rows);
  variable.levels = levels->names();
  variable.place_of = [levels](uint32_t row) { return levels->of(row); };
}

void put_reference_first(ModelFrame::Variable& variable, const Column& column, const std::string& reference) {
  const auto number = column.type == Column::Type::text ? std::nullopt : parse_number(reference);
  const auto place = find_loosely(variable.names, number ? format_number(*number) : reference);
  if (!place)
    bad_input("the reference '{}' is not a level of {}{}", reference, column.name,
              suggest(reference, variable.names));
  variable.reference = narrow<uint32_t>(*place);
  const auto first = variable.names.begin();
  std::rotate(first, first + variable.reference, first + variable.reference + 1);
}

}  // namespace

WantedColumns columns_of(const Formula& formula) {
  WantedColumns wanted;
  // Ids stay text, so that 007 is not 7.
  for (const auto& predictor : formula.predictors) wanted[predictor.column] = Wanted::text;
  std::vector<Formula::Term> terms = formula.fixed.terms;
  for (const auto& block : formula.random)
    terms.insert(terms.end(), block.effects.terms.begin(), block.effects.terms.end());
  terms.push_back({0});
  for (const auto& term : terms) {
    for (const size_t index : term) {
      const auto& [column, transform, label] = formula.predictors[index];
      Wanted type = Wanted::number;
      if (transform == Transform::none) type = Wanted::either;
      if (transform == Transform::factor) type = Wanted::any;
      if (wanted[column] != Wanted::number) wanted[column] = type;
    }
  }
  return wanted;
}

ModelFrame make_frame(const Formula& formula, const Data& data, const Rows& every_row, const Rows& rows,
                      const std::map<std::string, std::string>& references) {
  std::vector<ModelFrame::Variable> variables;
  for (const auto& [name, transform, label] : formula.predictors) {
    const Column& column = data.table[name];
    auto& variable =
        variables.emplace_back(ModelFrame::Variable{.numbers = column.numbers, .transform = transform});
    if (column.type == Column::Type::text || transform == Transform::factor) {
      set_levels(variable, column, rows);
      variable.names = variable.levels;
      if (references.contains(name)) put_reference_first(variable, column, references.at(name));
      continue;
    }
    if (transform == Transform::scale) {
      const std::vector<double> values = values_in(column, every_row);
      variable.centre = mean_with_error(values).estimate;
      variable.spread = standard_deviation(values);
    }
    if (!(variable.spread > 0)) bad_input("{} is undefined, since {} has only one value", label, name);
    for (size_t i = 0; i < rows.size() && transform > Transform::factor; ++i) {
      if (!std::isfinite(variable.value(rows[i])))
        bad_input("{} is undefined at {}", label, data.describe_rows({&rows[i], 1}));
    }
  }
  for (const auto& random : formula.random) {
    for (const size_t predictor : random.group) {
      if (!variables[predictor].place_of)
        set_levels(variables[predictor], data.table[formula.predictors[predictor].column], rows);
    }
  }
  return {formula, std::move(variables)};
}

}  // namespace biasgrid
