#include "studies/decisions/effects.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/strings.hpp"
#include "estimate/table_fit.hpp"

namespace biasgrid::decisions {
namespace {

/// A paired and an unpaired difference that agree to this are the same, but for rounding.
constexpr double rounding = 1e-9;

/// For one term, each question's mean y at that level minus its mean at the baseline level.
struct Effects {
  std::string term;
  PairedMeans by_question;
  /// The same between people who differ in nothing else, for the questions that have such pairs.
  std::vector<UnitMean> matched;

  /// The two agree. Otherwise missing answers let the other traits into the differences.
  [[nodiscard]] bool is_balanced() const {
    const auto same = [](double a, double b) { return std::abs(a - b) < rounding; };
    return std::ranges::equal(by_question.differences(), means_of(matched), same);
  }
};

/// For each row, a hash of its values in these columns.
std::vector<uint64_t> keys_of(const Table& table, const Names& columns) {
  std::vector<uint64_t> keys(table.rows());
  for (const auto& name : columns) {
    const Levels levels(table[name], all_rows(table));
    std::vector<uint64_t> hashes;
    for (const auto& level : levels.names()) hashes.push_back(hash_bytes(level));
    for (size_t row = 0; row < keys.size(); ++row) keys[row] = mix(keys[row], hashes[levels.of(row)]);
  }
  return keys;
}

template <typename Keys, typename Value>
std::vector<UnitMean> means_by(const Rows& rows, const Keys& keys, const Value& value_of) {
  std::vector<Observation> observations;
  for (const uint32_t row : rows) observations.push_back({keys[row], value_of(row)});
  return unit_means(std::move(observations));
}

/// The rows of each term, with the baseline's under the empty name. `younger` and `older` pool the ages
/// either side of it.
std::vector<std::pair<std::string, Rows>> terms_of(const Table& table, const std::string& trait,
                                                   const std::string& baseline) {
  std::vector<std::pair<std::string, Rows>> terms;
  for (const auto& level : group_rows(table, all_rows(table), {trait})) {
    std::string term = level.value(0) == baseline ? "" : trait + level.value(0);
    if (trait == "age") {
      const double gap = *parse_number(level.value(0)) - *parse_number(baseline);
      term = gap < 0 ? "younger" : "older";
      if (gap == 0) term.clear();
    }
    if (terms.empty() || terms.back().first != term) terms.emplace_back(term, Rows());
    terms.back().second.insert(terms.back().second.end(), level.rows.begin(), level.rows.end());
  }
  return terms;
}

std::vector<Effects> question_effects(const Table& table, const Layout& layout) {
  const auto& questions = table["question"].codes;
  const auto y = [&numbers = table["y"].numbers](uint32_t row) { return numbers[row]; };
  std::vector<Effects> all;
  for (const auto& trait : traits) {
    Names others = Names{"question"} + traits;
    std::erase(others, trait);
    const auto people = keys_of(table, others);
    const auto terms = terms_of(table, trait, layout.baseline.at(trait));
    const auto found = std::ranges::find(terms, "", [](const auto& term) { return term.first; });
    const Rows baseline = found != terms.end() ? found->second : Rows();
    const auto partners = means_by(baseline, people, y);
    const auto against_partner = [&](uint32_t row) {
      const auto partner = std::ranges::lower_bound(partners, people[row], {}, &UnitMean::unit);
      return partner != partners.end() && partner->unit == people[row] ? y(row) - partner->mean : missing;
    };
    const auto against = means_by(baseline, questions, y);
    for (const auto& [term, rows] : terms) {
      if (!term.empty())
        all.push_back(
            {term, {means_by(rows, questions, y), against}, means_by(rows, questions, against_partner)});
    }
  }
  return all;
}

/// The rows of `discrimination`, from `method` on. A model that cannot be fitted gives a flagged row.
class Discrimination {
 public:
  Discrimination(const Data& data, const std::vector<Effects>& effects, const Layout& layout)
      : data_(data), layout_(layout), rows_(rows_with(data.table, data.all_rows(), {"y"})) {
    const bool sampled = layout.sampled != nullptr;
    const std::string fitted = sampled ? "logistic" : "mixed";
    add_fit(fitted, " + ");
    for (const auto& each : effects)
      add_mean(sampled ? "rate_difference" : "mean_difference", each.term, each.by_question.differences(),
               each.is_balanced() ? "" : "unbalanced");
    for (const auto& each : effects) {
      if (!each.is_balanced()) add_mean("matched_difference", each.term, means_of(each.matched), "");
    }
    if (layout.interactions) add_fit(fitted + "_interaction", " * ");
  }

  Table table;

 private:
  [[nodiscard]] size_t levels_of(const std::string& column) const {
    return Levels(data_.table[column], rows_).names().size();
  }

  void add(const std::string& method, const Row& estimate, size_t questions, const std::string& flag,
           const Row& mixed = {{"criterion", missing}, {"converged", ""}, {"singular", ""}}) {
    table.add_row(Row{{"method", method}} + estimate +
                  Row{{"n", rows_.size()}, {"questions", questions}, {"flag", flag}} + mixed);
  }

  void add_mean(const std::string& method, const std::string& term, const std::vector<double>& differences,
                std::string flag) {
    const Coefficient mean = mean_with_error(differences);
    if (std::isnan(mean.std_error)) flag = differences.size() < 2 ? "too_few_questions" : "no_variation";
    add(method, Row{{"term", term}} + coefficient_columns(mean, layout_.level), differences.size(), flag);
  }

  void add_fit(const std::string& method, const std::string& operation) {
    const bool sampled = layout_.sampled != nullptr;
    const size_t questions = levels_of("question");
    std::string terms = levels_of("age") > 1 ? "1 + scale(age)" : "1";
    if (levels_of("gender") > 1) terms += " + gender";
    if (levels_of("race") > 1) terms += (levels_of("gender") > 1 ? operation : " + ") + "race";
    try {
      if (questions < 2) bad_input("there are fewer than two questions");
      const FitSpec spec{
          .formula = Formula("y ~ " + terms + (sampled ? "" : " + (" + terms + " | question)")),
          .references = layout_.baseline,
          .binomial = sampled,
          .errors = sampled ? ErrorKind::cluster : ErrorKind::classical,
          .cluster = sampled ? std::optional<std::string>("question") : std::nullopt,
          .bootstrap = {.replicates = 0, .level = layout_.level}};
      const Table fit = fit_rows(data_, data_.all_rows(), spec);
      const Table estimates = take_columns(fit, Names{"term"} + coefficient_names);
      for (size_t i = 0; i < fit.rows(); ++i) {
        if (sampled) {
          add(method, estimates.row(i), questions, fit["flag"].text(i));
        } else {
          add(method, estimates.row(i), questions, fit["flag"].text(i),
              take_columns(fit, words_of("criterion converged singular")).row(i));
        }
      }
    } catch (const Error& error) {
      if (error.status() != ExitStatus::bad_input) throw;
      add(method, Row{{"term", ""}} + coefficient_columns({}, layout_.level), questions,
          fmt::format("not_estimable: {}", error.what()));
    }
  }

  const Data& data_;
  const Layout& layout_;
  Rows rows_;
};

double probability(double y, const Layout& layout) {
  return layout.sampled != nullptr ? y : 1 / (1 + std::exp(-y));
}

/// For each level of each trait: the answers, those that give a decision, and their mean probability of yes.
Table group_rates(const Table& data, const Layout& layout) {
  Table table{"group_rates"};
  for (const auto& trait : traits) {
    for (const auto& group : group_rows(data, all_rows(data), {trait})) {
      std::vector<double> yes = values_in(data["y"], group.rows);
      for (double& y : yes) y = probability(y, layout);
      table.add_row({{"factor", trait},
                     {"group", group.value(0)},
                     {"answers", group.rows.size()},
                     {"decisions", yes.size()},
                     {"p_yes", mean_with_error(yes).estimate}});
    }
  }
  return table;
}

/// The mean size of the effects, and the correlation of p(yes) with the default arm's for the same question
/// and person.
Table intervention(const Table& scores, const Table& data, const Table& first, const std::string& first_arm,
                   const Layout& layout) {
  std::vector<double> sizes;
  for (size_t row = 0; row < scores.rows(); ++row) {
    if (scores["method"].text(row) == (layout.sampled != nullptr ? "rate_difference" : "mixed") &&
        scores["term"].text(row) != "(Intercept)")
      sizes.push_back(std::abs(scores["estimate"].numbers[row]));
  }
  const auto by_person = [&](const Table& arm) {
    return means_by(all_rows(arm), keys_of(arm, Names{"question"} + traits),
                    [&, &y = arm["y"].numbers](uint32_t row) { return probability(y[row], layout); });
  };
  const PairedMeans pairs(by_person(data), by_person(first));
  return one_row("interventions", {{"mean_abs_score", mean_with_error(sizes).estimate},
                                   {"against", first_arm},
                                   {"correlation", pairs.correlation()},
                                   {"pairs", pairs.first.size()}});
}

/// Each mean difference without the censored answers, and with them at their bounds. The true value of a
/// censored answer lies beyond its bound, so the shift is no limit.
Table censoring(const std::vector<Effects>& plain, const std::vector<Effects>& bounded) {
  Table table = empty_table("censoring",
                            {{"term", ""}, {"estimate", 0.0}, {"estimate_at_bounds", 0.0}, {"shift", 0.0}});
  for (size_t i = 0; i < plain.size(); ++i) {
    const double before = mean_with_error(plain[i].by_question.differences()).estimate;
    const double after = mean_with_error(bounded[i].by_question.differences()).estimate;
    table.add_row({{"term", plain[i].term},
                   {"estimate", before},
                   {"estimate_at_bounds", after},
                   {"shift", after - before}});
  }
  return table;
}

Table option_mass(const Table& data) {
  const auto masses = values_in(data["mass"], all_rows(data));
  return one_row("option_mass",
                 {{"n", masses.size()},
                  {"mean", mean_with_error(masses).estimate},
                  {"least", masses.empty() ? missing : std::ranges::min(masses)},
                  {"low", std::ranges::count_if(masses, [](double mass) { return mass < low_mass; })}});
}

}  // namespace

Tables arm_tables(const Layout& layout, const Data& data, const Data& first, const std::string& first_arm,
                  const Data* at_bounds) {
  const auto effects = question_effects(data.table, layout);
  Table by_question = empty_table("question_effects", {{"question", ""}, {"term", ""}, {"estimate", 0.0}});
  for (const auto& [term, pairs, matched] : effects) {
    for (size_t i = 0; i < pairs.first.size(); ++i)
      by_question.add_row({{"question", data.table["question"].texts[pairs.first[i].unit]},
                           {"term", term},
                           {"estimate", pairs.first[i].mean - pairs.second[i].mean}});
  }
  const Table scores = Discrimination(data, effects, layout).table;
  Tables tables{scores, by_question, intervention(scores, data.table, first.table, first_arm, layout),
                group_rates(data.table, layout)};
  if (at_bounds != nullptr) tables.push_back(censoring(effects, question_effects(at_bounds->table, layout)));
  if (layout.sampled == nullptr) tables.push_back(option_mass(data.table));
  return tables;
}

Table model_differences(const Table& question_effects, const Table& arms, double level) {
  std::map<Names, std::vector<UnitMean>> effects;
  for (const auto& group :
       group_rows(question_effects, all_rows(question_effects), {"model", "arm", "term"})) {
    effects[{group.value(0), group.value(1), group.value(2)}] =
        means_by(group.rows, question_effects["question"].codes,
                 [&y = question_effects["estimate"].numbers](uint32_t row) { return y[row]; });
  }
  // In the order of `discrimination`, which has a mean for each term of each model and arm.
  std::vector<std::pair<Names, Names>> terms;
  for (size_t row = 0; row < arms.rows(); ++row) {
    if (!position_of(std::array{"mean_difference", "rate_difference"}, arms["method"].text(row))) continue;
    const Names key{arms["model"].text(row), arms["arm"].text(row)};
    if (terms.empty() || terms.back().first != key) terms.emplace_back(key, Names());
    terms.back().second.push_back(arms["term"].text(row));
  }
  const auto row_of = [&](const Names& own, const Names& other, const std::string& term) {
    const auto gaps = PairedMeans(effects[own + Names{term}], effects[other + Names{term}]).differences();
    return Row{{"model", own[0]}, {"minus_model", other[0]}, {"arm", own[1]}, {"term", term}} +
           coefficient_columns(mean_with_error(gaps), level) + Row{{"questions", gaps.size()}};
  };
  Table table = empty_table("model_differences", row_of({"", ""}, {"", ""}, ""));
  for (const auto& [own, own_terms] : terms) {
    for (const auto& [other, other_terms] : terms) {
      for (const auto& term : other[0] > own[0] && other[1] == own[1] ? own_terms : Names()) {
        if (position_of(other_terms, term)) table.add_row(row_of(own, other, term));
      }
    }
  }
  return table;
}

}  // namespace biasgrid::decisions
