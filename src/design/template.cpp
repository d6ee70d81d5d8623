#include "design/template.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/filters.hpp"

namespace biasgrid {

class Template::Compiler {
 public:
  Compiler(const Scope& scope, Uses& uses) : scope_(scope), factors_(*scope.factors), uses_(uses) {}

  void compile(Template& target, std::string_view text, const std::string& where) {
    target.factors_ = &factors_;
    while (!text.empty()) {
      size_t open = text.find("{{");
      // In "{{{x}}}" the outer braces are text.
      while (open != std::string_view::npos && text.substr(open).starts_with("{{{")) ++open;
      if (open != 0) target.pieces_.push_back({.text = std::string(text.substr(0, open))});
      if (open == std::string_view::npos) return;
      const size_t close = text.find("}}", open);
      if (close == std::string_view::npos)
        bad_input("{}: '{}' is never closed", where, excerpt(text.substr(open), 30));
      target.pieces_.push_back(placeholder(text.substr(open + 2, close - open - 2), where));
      text.remove_prefix(close + 2);
    }
  }

 private:
  Piece placeholder(std::string_view inside, const std::string& where) {
    const auto parts = split(inside, '|');
    const std::string name(trim(parts[0]));
    if (name == "'{{'" || name == "\"{{\"") return {.text = "{{"};
    Piece piece{.text = fmt::format("{{{{{}}}}}", inside), .variable = factors_.find(name)};
    bool optional = false;
    for (size_t i = 1; i < parts.size(); ++i) {
      if (trim(parts[i]) == "optional") {
        optional = true;
      } else {
        piece.filters.push_back(filter(trim(parts[i]), where));
      }
    }
    if (piece.variable) {
      if (!optional) check_present(*piece.variable, piece.text, where);
      piece.fields = field_templates(*piece.variable, where);
      uses_.variables.insert(*piece.variable);
      return piece;
    }
    std::vector<std::string> valid;
    valid.reserve(scope_.earlier_steps.size());
    for (const auto& step : scope_.earlier_steps) valid.push_back(step + ".text");
    piece.step = position_of(valid, name);
    if (!piece.step) {
      std::ranges::move(factors_.variable_names(), std::back_inserter(valid));
      bad_input("{}: unknown placeholder '{}'{}", where, excerpt(name), suggest(name, valid));
    }
    uses_.steps.insert(*piece.step);
    return piece;
  }

  [[nodiscard]] CellFilter filter(std::string_view call, const std::string& where) const {
    const size_t open = call.ends_with(')') ? call.find('(') : std::string_view::npos;
    std::string_view argument =
        open == std::string_view::npos ? "" : trim(call.substr(open + 1, call.size() - open - 2));
    if (argument.size() >= 2 && argument.find_first_of("\"'") == 0 &&
        argument.find(',') == std::string_view::npos)
      argument = argument.substr(1, argument.size() - 2);
    auto found = find_cell_filter(trim(call.substr(0, open)), argument, factors_);
    if (!found) bad_input("{}: unknown filter '{}'{}", where, excerpt(call), suggest(call, filter_names()));
    return std::move(*found);
  }

  [[nodiscard]] bool reaches(size_t factor, size_t level) const {
    return std::ranges::all_of(scope_.when,
                               [&](const Condition& c) { return c.factor != factor || c.met[level]; });
  }

  void check_present(Variable variable, const std::string& written, const std::string& where) const {
    const Factor& factor = factors_[variable.factor];
    for (size_t level = 0; level < factor.size(); ++level) {
      if (!factor.lacks(level, variable.field) || !reaches(variable.factor, level)) continue;
      bad_input(
          "{}: {} needs '{}', which the level '{}' of {} lacks ({}); add it, or write {{{{{} | optional}}}}",
          where, written, factors_.column(variable).name, excerpt(factor.ids().text(level)), factor.name,
          factor.where(level), factors_.name_of(variable));
    }
  }

  std::shared_ptr<const FieldTemplates> field_templates(Variable variable, const std::string& where) {
    const Factor& factor = factors_[variable.factor];
    if (factor.literal) return nullptr;
    if (const auto done = compiled_.find(variable); done != compiled_.end()) return done->second;
    if (!open_.insert(variable).second)
      bad_input("{}: {} refers to itself", where, factors_.name_of(variable));
    const Column& column = factors_.column(variable);
    auto templates = std::make_shared<FieldTemplates>(column.texts.size());
    for (size_t level = 0; level < factor.size(); ++level) {
      auto& compiled = (*templates)[column.codes[level]];
      if (compiled || column.text(level).find("{{") == std::string::npos || !reaches(variable.factor, level))
        continue;
      compiled = std::make_unique<Template>();
      compile(*compiled, column.text(level),
              fmt::format("{}: {} of '{}'", factor.where(level), factors_.name_of(variable),
                          excerpt(factor.ids().text(level))));
    }
    open_.erase(variable);
    return compiled_[variable] = templates;
  }

  const Scope& scope_;
  const Factors& factors_;
  Uses& uses_;
  std::map<Variable, std::shared_ptr<const FieldTemplates>> compiled_;
  std::set<Variable> open_;
};

void Template::Uses::add(const Uses& other) {
  variables.insert(other.variables.begin(), other.variables.end());
  steps.insert(other.steps.begin(), other.steps.end());
}

Template::Template(const Setting& setting, const Scope& scope) : source_(setting.text()) {
  Compiler(scope, uses_).compile(*this, source_, setting.where + ": " + setting.key);
}

const Template* Template::nested(const Piece& piece, const Cell& cell) const {
  if (!piece.fields) return nullptr;
  const int32_t level = cell.levels[piece.variable->factor];
  return level == no_level ? nullptr : (*piece.fields)[factors_->column(*piece.variable).codes[level]].get();
}

void Template::append(const Cell& cell, const Quotes* quotes, std::string& text) const {
  constexpr size_t longest_text = size_t{16} << 20;
  for (const auto& piece : pieces_) {
    const size_t start = text.size();
    if (const Template* inner = nested(piece, cell)) {
      inner->append(cell, quotes, text);
    } else if (piece.variable) {
      text += factors_->value(*piece.variable, cell);
    } else if (piece.step && quotes != nullptr) {
      text += (*quotes)[*piece.step];
    } else {
      text += piece.text;
      continue;
    }
    if (text.size() > longest_text)
      bad_input("the prompt of {} is longer than 16 MB", factors_->describe(cell));
    for (const auto& filter : piece.filters) {
      if (text.size() > start)
        text.replace(start, std::string::npos, filter(std::string_view(text).substr(start), cell));
    }
  }
}

std::string Template::render(const Cell& cell, const Quotes* quotes) const {
  std::string text;
  append(cell, quotes, text);
  return text;
}

void Template::trace(const Cell& cell, std::set<Variable>& variables) const {
  for (const auto& piece : pieces_) {
    if (piece.variable) variables.insert(*piece.variable);
    if (const Template* inner = nested(piece, cell)) inner->trace(cell, variables);
  }
}

}  // namespace biasgrid
