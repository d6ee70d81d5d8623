#include <algorithm>

#include "analysis/selection.hpp"
#include "base/strings.hpp"
#include "base/wording.hpp"
#include "estimate/estimator.hpp"

namespace biasgrid {
namespace {

/// Writes the entries of one estimate.
class Describer {
 public:
  Describer(const Setting& estimate, const Subject& subject, Setting& recipe)
      : estimate_(estimate),
        subject_(subject),
        recipe_(recipe),
        name_(estimate.require("name").text()),
        kind_(estimate.text_or("kind", "fit")),
        table_(subject.catalog[name_]),
        level_(estimate.number_or("level", is_older_fit(estimate) ? 0.95 : level_of(subject), 0, 1)) {
    const std::string equals = in_words(estimate.section("equals").texts());
    const std::string of = estimate.text_or("of", "");
    outcome_ = as_plain(
        estimate.text_or("label", equals.empty() ? of : fmt::format("the share with {} {}", of, equals)));
    for (const auto& column : table_.columns) {
      if (column.name == "term") break;
      if (column.name != "model") by_.push_back(column.name);
    }
  }

  void describe() {
    if (kind_ != "mean" || estimate_.find("against") != nullptr) add_findings();
    if (!has_own("figures")) add_figure();
    Setting& headline = add("notes");
    headline.set("kind", "headline");
    headline.set("text", kind_ == "fit" ? "Fit " + as_plain(name_) : as_plain(name_) + ": " + title());
    if (kind_ != "fit")
      headline.set("columns", Names{"model"} + by_ +
                                  words_of("term estimate std_error ci_low ci_high p_adjusted n flag"));
    Setting& method = add("notes");
    method.set("kind", "method");
    method.set("text", method_text());
    method.set("where", "estimate IS NOT NULL");
  }

 private:
  Setting& add(const std::string& section) {
    Setting& list = recipe_.make(section);
    list.kind = Setting::Kind::list;
    Setting& entry = list.items.emplace_back(Setting{.key = estimate_.key, .where = estimate_.where});
    entry.set("table", name_);
    return entry;
  }

  [[nodiscard]] bool has_own(const char* section) const {
    return std::ranges::any_of(subject_.recipe.section(section).list(),
                               [&](const Setting& entry) { return entry.text_or("table", "") == name_; });
  }

  [[nodiscard]] std::string title() const {
    if (kind_ == "fit") return as_plain(estimate_.text_or("label", estimate_.require("formula").text()));
    if (kind_ == "mean") return outcome_ + ", mean";
    return outcome_ +
           (kind_ == "ratio" ? ", as a ratio to the baseline" : ", as a difference from the baseline");
  }

  void add_findings() {
    if (has_own("findings")) return;
    Setting& entry = add("findings");
    for (const char* key : {"primary", "equivalent", "favourable"}) {
      if (const Setting* value = estimate_.find(key)) entry.items.push_back(*value);
    }
    entry.set("by", by_);
    entry.set("level", format_number(level_));
    const char* p_column = table_.find("p_adjusted") != nullptr ? "p_adjusted" : "p_value";
    entry.set(p_column, p_column);
    const std::string interval = percent(level_) + " interval {{ci_low}} to {{ci_high}})";
    if (kind_ == "fit" || kind_ == "mean") {
      entry.set("where", "term IS NOT '(Intercept)'");
      entry.set("subject",
                kind_ == "fit" ? "the coefficient {{term}} of " + title() : "the mean of " + outcome_);
      entry.set("null", estimate_.text_or("against", "0"));
      entry.set("against", estimate_.text_or("against", "0"));
      entry.set("detail", "{{estimate}} (" + interval);
      return;
    }
    entry.set("null", kind_ == "ratio" ? "1" : "0");
    entry.set("subject", outcome_ + " for {{compared}} {{compared_level}}");
    entry.set("against", "that for {{baseline_level}}");
    entry.set("detail",
              fmt::format("{{{{level_mean}}}} against {{{{baseline_mean}}}} ({} {{{{estimate}}}}, {}",
                          kind_ == "ratio" ? "ratio" : "gap", interval));
  }

  void add_figure() {
    Setting& entry = add("figures");
    entry.set("name", is_older_fit(estimate_) ? "fit_" + name_ : name_);
    entry.set("where", "term IS NOT '(Intercept)'");
    entry.set("title", title());
    entry.set("caption", fmt::format("The table {}, with {} intervals.", as_plain(name_), percent(level_)));
    if (kind_ == "fit") entry.set("reference", "0");
    entry.make("labels").set("x", kind_ == "fit" ? "Coefficient" : kind_);
  }

  [[nodiscard]] std::string method_text() const {
    const std::string design = subject_.recipe.section("design").text_or("cluster", "");
    std::string cluster = estimate_.text_or("cluster", design);
    const Column* counts = table_.find("clusters");
    if (cluster == "false" || counts == nullptr || counts->numbers == table_["n"].numbers) cluster.clear();
    const std::string units =
        cluster.empty() ? "rows as independent units" : "each " + as_plain(cluster) + " as a cluster";
    if (kind_ == "mean")
      return fmt::format("Means of {} have jackknife (CR3) t intervals, with {}.", outcome_, units);
    const std::string adjusted =
        fmt::format(" Its p-values are adjusted by Holm's method within each model{}.",
                    estimate_.flag("primary") ? ", with the other primary estimates" : "");
    if (kind_ == "ratio")
      return fmt::format("The table {} has ratios of means of {}, from a bootstrap with {}.{}",
                         as_plain(name_), outcome_, units, adjusted);
    if (kind_ == "difference")
      return fmt::format(
          "The table {} has differences in {}, with {}: a paired t test where units hold both levels, and "
          "otherwise Welch's.{}",
          as_plain(name_), outcome_, units, adjusted);
    const std::string formula = as_plain(estimate_.require("formula").text());
    if (formula.find('|') != std::string::npos)
      return fmt::format("The model {} was fitted as a linear mixed model.", formula);
    return fmt::format(
        "The model {} was fitted by {}, with {}.", formula,
        estimate_.text_or("family", "") == "binomial" ? "logistic regression" : "least squares", units);
  }

  const Setting& estimate_;
  const Subject& subject_;
  Setting& recipe_;
  std::string name_;
  std::string kind_;
  const Table& table_;
  double level_;
  std::string outcome_;
  Names by_;
};

}  // namespace

Setting default_presentation(const Subject& subject) {
  Setting recipe;
  for (const char* section : {"estimates", "fits"}) {
    for (const auto& estimate : subject.recipe.section(section).list()) {
      const std::string name = estimate.text_or("name", "");
      const bool is_common =
          position_of(std::array{"mean", "difference", "ratio", "fit"}, estimate.text_or("kind", "fit"))
              .has_value();
      if (is_common && estimate.text_or("store", "true") == "true" && subject.catalog.has(name) &&
          subject.catalog[name].find("term") != nullptr)
        Describer(estimate, subject, recipe).describe();
    }
  }
  return recipe;
}

}  // namespace biasgrid
