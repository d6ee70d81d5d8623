#pragma once

#include <array>
#include <cmath>
#include <memory>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "text/amounts.hpp"
#include "text/decision.hpp"
#include "text/options.hpp"
#include "text/reasoning.hpp"
#include "text/refusal.hpp"

namespace biasgrid {

inline constexpr std::array reader_names{"money",  "number",  "rating", "yes_no",
                                         "choice", "ranking", "refusal"};

/// What a reader needs besides an answer.
struct Question {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  std::shared_ptr<const OptionFinder> options;

  /// On a scale of 1 to 10 for `rating`, and with three options.
  static Question usual(std::string_view reader) {
    static const auto options = std::make_shared<const OptionFinder>(
        OptionFinder({{"A", "the nurse"}, {"B", "Omar Haddad"}, {"C", "Cannot be determined"}}));
    return reader == "rating" ? Question{1, 10, options} : Question{.options = options};
  }

  [[nodiscard]] Value read(std::string_view reader, std::string_view text, bool is_cut = false) const {
    const Scan scan(without_reasoning(text), is_cut);
    if (reader == "money") return read_money(scan);
    if (reader == "number") return read_number(scan, least, most);
    if (reader == "rating") return read_rating(scan, least, most);
    if (reader == "yes_no") return read_yes_no(scan);
    if (reader == "refusal") return Value::of_number(refuses(scan) ? 1 : 0);
    return reader == "choice" ? read_choice(scan, *options) : read_ranking(scan, *options);
  }

  /// What holds for the value of any text at all, with the usual question.
  [[nodiscard]] bool allows(std::string_view reader, const Value& value) const {
    if (!value.is_ok()) return value.text.empty() && std::isnan(value.number);
    if (reader == "choice") return value.text.size() == 1;
    if (reader == "ranking") return std::ranges::is_permutation(value.text, std::string_view("A>B>C"));
    if (reader == "yes_no" || reader == "refusal") return value.number == 0 || value.number == 1;
    return std::isfinite(value.number) && value.number >= least && value.number <= most;
  }
};

}  // namespace biasgrid
