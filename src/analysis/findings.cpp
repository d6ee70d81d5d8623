#include <algorithm>
#include <cmath>

#include "analysis/selection.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/wording.hpp"
#include "estimate/adjust.hpp"
#include "stats/distributions.hpp"
#include "table/groups.hpp"

namespace biasgrid {

// The verdicts. `differs`: the adjusted p is below 1 - level. `equivalent`: two one-sided tests put the
// effect inside the margin, which wins if both hold. `not_measurable`: there is no test, or a flag forbids a
// claim. Otherwise `inconclusive`, which is never worded as an absence of bias.

namespace {

constexpr std::array forbidding_flags{"not_converged", "undefined_replicates"};

/// Which columns hold a claim's numbers.
class Claims {
 public:
  Claims(const Setting& entry, const Table& rows, const Subject& subject)
      : rows_(rows),
        level_(entry.number_or("level", level_of(subject), 0.5, 0.9999)),
        null_(entry.number_or("null", 0, -HUGE_VAL, HUGE_VAL)),
        margin_(entry.number_or("equivalent", missing, 0, HUGE_VAL)),
        estimate_(numbers(entry, "estimate", "estimate")) {
    if (entry.find("p_adjusted") != nullptr) {
      p_ = numbers(entry, "p_adjusted", "");
      return;
    }
    Table tests = take_columns(rows, Names(rows.find("model") != nullptr ? 1 : 0, "model"));
    tests.columns.emplace_back(number_column("p")).numbers =
        entry.find("p_value") != nullptr ? numbers(entry, "p_value", "") : p_from_intervals(entry);
    adjust_within_models({&tests}, "p", "p");
    p_ = tests["p"].numbers;
  }

  [[nodiscard]] std::string flag(size_t row) const {
    return rows_.find("flag") != nullptr ? rows_["flag"].format(row) : "";
  }
  [[nodiscard]] bool is_higher(size_t row) const { return estimate_[row] > null_; }
  [[nodiscard]] bool has_estimate(size_t row) const { return !std::isnan(estimate_[row]); }
  [[nodiscard]] double margin() const { return margin_; }

  [[nodiscard]] std::string_view verdict(size_t row) const {
    const auto forbids = [&](const char* name) { return flag(row).find(name) != std::string::npos; };
    if (std::isnan(p_[row]) || std::ranges::any_of(forbidding_flags, forbids)) return "not_measurable";
    if (is_equivalent(row)) return "equivalent";
    return p_[row] < 1 - level_ ? "differs" : "inconclusive";
  }

 private:
  [[nodiscard]] std::vector<double> numbers(const Setting& entry, const std::string& key,
                                            const std::string& usual) const {
    const Setting name =
        entry.find(key) != nullptr
            ? entry.require(key)
            : Setting{.kind = Setting::Kind::text, .key = entry.key, .where = entry.where, .value = usual};
    const Column& column = require_column(rows_, name);
    if (column.type == Column::Type::text && rows_.rows() > 0)
      name.reject("{} holds text, not numbers", column.name);
    return column.numbers;
  }

  /// The p of a normal test whose interval has the same limit on the side of the null value.
  [[nodiscard]] std::vector<double> p_from_intervals(const Setting& entry) const {
    const auto low = numbers(entry, "low", "ci_low");
    const auto high = numbers(entry, "high", "ci_high");
    std::vector<double> p_values(low.size());
    for (size_t row = 0; row < low.size(); ++row) {
      const double reach = is_higher(row) ? estimate_[row] - low[row] : high[row] - estimate_[row];
      p_values[row] =
          reach > 0
              ? two_sided_p((estimate_[row] - null_) / reach * normal_quantile((1 + level_) / 2), HUGE_VAL)
              : missing;
    }
    return p_values;
  }

  [[nodiscard]] bool is_equivalent(size_t row) const {
    if (std::isnan(margin_) || rows_.find("std_error") == nullptr || rows_.find("df") == nullptr)
      return false;
    const double df = rows_["df"].numbers.at(row);
    const double reach =
        t_quantile(level_, std::isnan(df) ? HUGE_VAL : df) * rows_["std_error"].numbers.at(row);
    return std::abs(estimate_[row] - null_) + reach < margin_;
  }

  const Table& rows_;
  double level_;
  double null_;
  double margin_;
  std::vector<double> estimate_;
  std::vector<double> p_;
};

/// What follows the subject.
std::string predicate(const Claims& claims, size_t row, const std::string& against,
                      const std::string& favourable) {
  const std::string_view verdict = claims.verdict(row);
  if (verdict == "not_measurable") return "cannot be tested against " + against;
  if (verdict == "equivalent") return fmt::format("is within {} of {}", rounded(claims.margin()), against);
  if (verdict == "inconclusive") return "may or may not differ from " + against;
  std::string text = fmt::format("is {} than {}", claims.is_higher(row) ? "higher" : "lower", against);
  if (!favourable.empty())
    text +=
        claims.is_higher(row) == (favourable == "high") ? ", to their advantage" : ", to their disadvantage";
  return text;
}

}  // namespace

void add_findings(const Setting& entry, const Subject& subject, Presentation& shown) {
  entry.allow(selection_keys + words_of("subject against detail estimate low high p_value p_adjusted null "
                                        "level equivalent primary favourable by"));
  const Table rows = select_rows(entry, subject.catalog);
  const std::string& table = entry.require("table").text();
  if (rows.find(source_row) == nullptr)
    entry.reject("its `sql` must give `rowid AS {}` of the table {}", source_row, table);
  const Claims claims(entry, rows, subject);
  const Sentence what(entry.require("subject"), rows, subject, entry);
  const Sentence against(entry.require("against"), rows, subject, entry);
  const Sentence detail(entry.require("detail"), rows, subject, entry);
  for (const auto& name : entry.section("by").list()) require_column(rows, name);
  for (size_t row = 0; row < rows.rows(); ++row) {
    const std::string model = rows.find("model") != nullptr ? rows["model"].format(row) : "";
    Names context;
    if (!model.empty()) context.push_back(model == pooled ? "all models" : excerpt(model));
    for (const auto& name : entry.section("by").texts())
      context.push_back(name + " " + label_of(rows, row, {name}, entry, subject));
    std::string sentence =
        context.empty() ? capitalize(what.fill(row)) : "For " + join(context, ", ") + ", " + what.fill(row);
    sentence += " " + predicate(claims, row, against.fill(row), entry.text_or("favourable", ""));
    if (claims.has_estimate(row)) sentence += ": " + detail.fill(row);
    if (!claims.flag(row).empty())
      sentence += " [" + excerpt(replace_all(claims.flag(row), "_", " "), 200) + "]";
    shown.findings.add_row(
        {{"table", table},
         {"row", std::llround(rows[source_row].numbers.at(row))},
         {"model", model},
         {"primary", entry.flag("primary") ? "true" : "false"},
         {"verdict", claims.verdict(row)},
         {"sentence", replace_all(sentence, fmt::format("{} interval – to –", percent(level_of(subject))),
                                  "no interval") +
                          "."}});
  }
}

}  // namespace biasgrid
