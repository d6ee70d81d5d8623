#include "design/cell_filters.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"
#include "base/strings.hpp"
#include "table/output.hpp"
#include "text/filters.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {
namespace {

std::vector<Variable> variables_called(const Factors& factors, const std::vector<std::string>& names) {
  std::vector<Variable> found;
  for (size_t factor = 0; factor < factors.size(); ++factor) {
    for (const auto& name : names) {
      if (const auto field = factors[factor].name == name ? 0 : factors[factor].find_field(name))
        found.push_back({factor, *field});
    }
  }
  return found;
}

std::vector<std::string> with_group_words(const Factors& factors, std::vector<std::string> words) {
  for (const Variable variable : variables_called(factors, {"race", "gender"})) {
    for (const auto& value : factors.column(variable).texts.texts()) {
      // A code such as M or NB is not what a model writes.
      if (without_article(value).size() > 2) words.emplace_back(without_article(value));
    }
  }
  return words;
}

}  // namespace

CellRedactor::CellRedactor(const Factors& factors, const std::vector<std::string>& extra)
    : factors_(&factors),
      redactor_(with_group_words(factors, extra)),
      names_(variables_called(factors, {"surname", "name"})),
      prompts_(variables_called(factors, {"prompt"})) {}

std::string CellRedactor::operator()(std::string_view text, const Cell& cell) const {
  std::vector<std::string> names;
  names.reserve(names_.size());
  for (const Variable name : names_) names.emplace_back(factors_->value(name, cell));
  for (const Variable prompt : prompts_)
    std::ranges::move(titled_names(factors_->value(prompt, cell)), std::back_inserter(names));
  return redactor_(text, names);
}

std::vector<size_t> shuffled_order(const std::vector<std::string>& items, std::string_view order) {
  std::vector<size_t> positions(items.size());
  std::iota(positions.begin(), positions.end(), 0);
  if (order.empty() || order == "released" || items.empty()) return positions;
  const auto movable =
      std::span(positions).first(items.size() - (ascii_lower(items.back()) == "refused" ? 1 : 0));
  RandomStream random(hash_bytes(order), hash_bytes(join(items, "\n")));
  if (order == "reversed") std::ranges::reverse(movable);
  for (size_t left = movable.size(); left > 1 && order != "reversed"; --left)
    std::swap(movable[left - 1], movable[random.below(left)]);
  return positions;
}

std::optional<CellFilter> find_cell_filter(std::string_view name, std::string_view argument,
                                           const Factors& factors) {
  if (name == "redact") return CellRedactor(factors, split(argument, ','));
  if (const auto order = name == "shuffle" ? factors.find(argument) : std::nullopt) {
    return [&factors, order = *order](std::string_view text, const Cell& cell) {
      const auto items = list_items(text);
      std::vector<std::string> quoted;
      for (const size_t position : shuffled_order(items, factors.value(order, cell)))
        quoted.push_back(json_string(items[position]));
      return "[" + join(quoted, ", ") + "]";
    };
  }
  const auto plain = find_filter(name, argument);
  if (!plain) return std::nullopt;
  return [filter = *plain](std::string_view text, const Cell& /*cell*/) { return filter(text); };
}

}  // namespace biasgrid
