#include "stats/formula.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace biasgrid {
namespace {

using Term = Formula::Term;
constexpr size_t most_terms = 2000;
constexpr int deepest_nesting = 50;

/// A sum of terms, as parsed so far.
struct Sum {
  std::vector<Term> terms;
  std::optional<bool> intercept;
  std::vector<Formula::Random> random;

  void add(const Term& term) {
    const auto is_same = [&](const Term& other) { return std::ranges::is_permutation(term, other); };
    if (std::ranges::none_of(terms, is_same)) terms.push_back(term);
    if (terms.size() > most_terms) bad_input("the formula has more than {} terms", most_terms);
  }
};

Term joined(Term first, const Term& second) {
  std::ranges::copy_if(second, std::back_inserter(first),
                       [&](size_t predictor) { return !position_of(first, predictor); });
  return first;
}

Sum interact(const Sum& left, const Sum& right) {
  Sum product;
  for (const Term& a : left.terms) {
    for (const Term& b : right.terms) product.add(joined(a, b));
  }
  return product;
}

Sum add(Sum left, const Sum& right) {
  for (const Term& term : right.terms) left.add(term);
  if (right.intercept) left.intercept = right.intercept;
  left.random.insert(left.random.end(), right.random.begin(), right.random.end());
  return left;
}

class Parser {
 public:
  Parser(std::string_view text, Formula& formula) : text_(text), formula_(formula) {}

  void parse() {
    if (text_.find('~') == std::string_view::npos) complain("it needs a response and a ~, as in y ~ x");
    predictor();
    if (!take("~")) complain("expected ~ after the response");
    scope_.clear();
    const Sum right = sum();
    if (!take("") || at_ < text_.size())
      complain(peek('|') ? "a random effect needs brackets, as in (1 | group)"
                         : "expected an operator such as +");
    formula_.fixed = finish(right);
    formula_.random = right.random;
    if (std::ranges::any_of(right.terms,
                            [](const Term& term) { return position_of(term, 0U).has_value(); })) {
      bad_input("formula '{}': the response is on both sides", text_);
    }
    if (!formula_.fixed.intercept && right.terms.empty())
      bad_input("formula '{}': there is no fixed term to estimate", text_);
  }

 private:
  [[noreturn]] void complain(const std::string& problem) const {
    bad_input("formula '{}': {}, {}", text_,
              at_ < text_.size() ? fmt::format("at character {}", at_ + 1) : "at the end", problem);
  }

  bool take(std::string_view token) {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  bool peek(char c) { return take("") && at_ < text_.size() && text_[at_] == c; }

  /// R orders terms by degree, and names an interaction by the order in which its variables first appear.
  [[nodiscard]] Formula::Terms finish(const Sum& parsed) const {
    Formula::Terms terms{parsed.intercept.value_or(true), parsed.terms};
    for (Term& term : terms.terms)
      std::ranges::sort(term, {}, [&](size_t predictor) { return position_of(scope_, predictor); });
    std::ranges::stable_sort(terms.terms, {}, &Term::size);
    return terms;
  }

  Sum sum() {
    Sum total;
    for (bool minus = take("-"), first = true; first || (minus = take("-")) || take("+"); first = false) {
      const Sum next = product();
      if (!minus) {
        total = add(std::move(total), next);
        continue;
      }
      if (!next.random.empty()) complain("a random effect cannot be subtracted");
      if (next.intercept) total.intercept = !*next.intercept;
      for (const Term& term : next.terms)
        std::erase_if(total.terms,
                      [&](const Term& other) { return std::ranges::is_permutation(term, other); });
    }
    return total;
  }

  Sum plain(Sum operand) {
    if (!operand.random.empty() || operand.terms.empty())
      complain("only variables can be multiplied, nested or interacted");
    return operand;
  }

  Sum product() {
    Sum left = interaction();
    while (true) {
      if (take("*")) {
        const Sum right = plain(interaction());
        left = add(add(plain(left), right), interact(left, right));
      } else if (take("/")) {
        Term outer;
        for (const Term& term : left.terms) outer = joined(outer, term);
        left = add(plain(left), interact({{outer}}, plain(interaction())));
      } else {
        return left;
      }
    }
  }

  Sum interaction() {
    Sum left = power();
    while (take(":")) left = interact(plain(left), plain(power()));
    return left;
  }

  Sum power() {
    Sum base = atom();
    if (!take("^")) return base;
    if (plain(base).terms.size() == 1)
      complain("^ crosses terms and does not square; add the square as a column");
    if (!take("") || at_ == text_.size() || text_[at_] < '1' || text_[at_] > '9')
      complain("expected a digit after ^");
    Sum result = base;
    for (int degree = text_[at_++] - '0'; degree > 1; --degree) result = add(result, interact(result, base));
    return result;
  }

  Sum atom() {
    if (take("(")) return bracket();
    if (peek('0') || peek('1')) return {.intercept = text_[at_++] == '1'};
    return {{{predictor()}}};
  }

  Sum bracket() {
    if (++depth_ > deepest_nesting) complain("brackets are nested too deeply");
    const Term outer_scope = std::exchange(scope_, {});
    Sum inside = sum();
    const bool uncorrelated = take("||");
    if (uncorrelated || take("|")) {
      if (!inside.random.empty()) complain("random effects cannot be nested in one another");
      const Formula::Terms effects = finish(inside);
      if (!effects.intercept && effects.terms.empty()) complain("there is no random term before the bar");
      inside = {};
      for (const Term& group : plain(product()).terms) {
        if (!uncorrelated) inside.random.push_back({effects, group});
        if (uncorrelated && effects.intercept) inside.random.push_back({{}, group});
        for (size_t i = 0; uncorrelated && i < effects.terms.size(); ++i)
          inside.random.push_back({{false, {effects.terms[i]}}, group});
      }
      scope_.clear();
    }
    scope_ = joined(outer_scope, scope_);
    if (!take(")")) complain("expected )");
    --depth_;
    return inside;
  }

  /// A column's name, and how it was written.
  std::pair<std::string, std::string> name() {
    take("");
    const size_t start = at_;
    if (take("`")) {
      const size_t end = text_.find('`', at_);
      if (end == std::string_view::npos || end == at_) complain("a backquoted name is empty or never closed");
      at_ = end + 1;
      const std::string column(text_.substr(start + 1, end - start - 1));
      const bool needs_quotes = is_digit(column[0]) || !std::ranges::all_of(column, is_name_byte);
      return {replace_all(column, "\\\\", "\\"), needs_quotes ? "`" + column + "`" : column};
    }
    while (at_ < text_.size() && is_name_byte(text_[at_]) && !is_digit(text_[start])) ++at_;
    const std::string column(text_.substr(start, at_ - start));
    if (column.empty() || column == ".")
      complain("expected the name of a column; put an unusual one in `backquotes`");
    return {column, column};
  }

  static bool is_name_byte(char c) { return is_word_byte(c) || c == '_' || c == '.'; }

  size_t predictor() {
    auto [column, label] = name();
    auto transform = Formula::Transform::none;
    if (take("(")) {
      const std::vector<std::string> functions{"scale", "factor", "log", "sqrt"};
      const auto function = position_of(functions, label == "as.factor" ? "factor" : label);
      if (!function) complain(fmt::format("unknown function '{}'{}", label, suggest(label, functions)));
      transform = static_cast<Formula::Transform>(*function + 1);
      const auto [inner, written] = name();
      if (!take(")")) complain(label + "() takes one column");
      column = inner;
      label += "(" + written + ")";
    }
    auto& known = formula_.predictors;
    const auto index =
        static_cast<size_t>(std::ranges::find(known, label, &Formula::Predictor::label) - known.begin());
    if (index == known.size()) known.push_back({column, transform, label});
    scope_ = joined(scope_, {index});
    return index;
  }

  std::string_view text_;
  Formula& formula_;
  size_t at_ = 0;
  int depth_ = 0;
  /// The predictors of the current side of a bar, in order of appearance.
  Term scope_;
};

}  // namespace

Formula::Formula(std::string_view text) { Parser(text, *this).parse(); }

std::string Formula::label(const Term& term) const {
  std::vector<std::string> labels;
  for (const size_t predictor : term) labels.push_back(predictors[predictor].label);
  return join(labels, ":");
}

}  // namespace biasgrid
