#include "studies/decisions/effects.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/strings.hpp"
#include "stats/table_fit.hpp"

namespace biasgrid::decisions {
namespace {

struct Mean {
  double sum = 0;
  double count = 0;
  void add(double value) {
    sum += value;
    ++count;
  }
  [[nodiscard]] double value() const { return count > 0 ? sum / count : missing; }
};

double probability(double y, const Layout& layout) { return layout.sampled ? y : 1 / (1 + std::exp(-y)); }

/// The level of each row, and the name of each level's term. The baseline's is empty.
struct Contrast {
  std::vector<std::string> terms;
  std::function<size_t(uint32_t)> level_of;
};

Contrast contrast_of(const Data& data, const std::string& trait, const Layout& layout) {
  const Column& column = data.table[trait];
  const std::string& baseline = layout.baseline.at(trait);
  if (trait == "age") {
    return {{"younger", "", "older"}, [&column, age = parse_number(baseline).value()](uint32_t row) {
              return column.numbers[row] < age ? 0 : column.numbers[row] == age ? 1 : 2;
            }};
  }
  Contrast contrast{.level_of = [&column](uint32_t row) { return column.codes[row]; }};
  for (const auto& level : column.texts.texts())
    contrast.terms.push_back(level == baseline ? "" : trait + level);
  return contrast;
}

/// By level and question, the mean difference between people who differ in this trait alone.
std::vector<std::vector<Mean>> matched_means(const Data& data, const Rows& rows, const std::string& trait,
                                             const Contrast& contrast) {
  const auto& columns = data.table.columns;
  const auto others = [&](uint32_t row) {
    return std::tuple(columns[0].codes[row], trait == "age" ? 0 : columns[1].numbers[row],
                      trait == "gender" ? 0 : columns[2].codes[row],
                      trait == "race" ? 0 : columns[3].codes[row]);
  };
  std::map<decltype(others(0)), Mean> baseline;
  for (const uint32_t row : rows) {
    if (contrast.terms[contrast.level_of(row)].empty()) baseline[others(row)].add(columns[4].numbers[row]);
  }
  std::vector<std::vector<Mean>> means(contrast.terms.size(), std::vector<Mean>(columns[0].texts.size()));
  for (const uint32_t row : rows) {
    const auto partner = baseline.find(others(row));
    if (partner != baseline.end())
      means[contrast.level_of(row)][columns[0].codes[row]].add(columns[4].numbers[row] -
                                                               partner->second.value());
  }
  return means;
}

class Rowmaker {
 public:
  Rowmaker(const Data& data, const Rows& rows, const Layout& layout)
      : data_(data), rows_(rows), layout_(layout), questions_(data.table["question"], rows) {}

  void add(const std::string& method, const std::string& term, const Coefficient& coefficient,
           size_t questions, const std::string& flag, const Regression* mixed = nullptr) {
    const auto word = [&](bool Regression::* member) {
      return mixed == nullptr ? "" : mixed->*member ? "true" : "false";
    };
    table.add_row(Row{{"method", method}, {"term", term}} + coefficient_columns(coefficient, layout_.level) +
                  Row{{"n", rows_.size()},
                      {"questions", questions},
                      {"flag", flag},
                      {"criterion", mixed != nullptr ? mixed->criterion : missing},
                      {"converged", word(&Regression::converged)},
                      {"singular", word(&Regression::singular)}});
  }

  void add_fit(const std::string& method, const std::string& operation) {
    try {
      if (questions_.names().size() < 2) bad_input("there are fewer than two questions");
      const std::string terms = varying_terms(operation);
      const Formula formula("y ~ " + terms + (layout_.sampled ? "" : " + (" + terms + " | question)"));
      auto references = layout_.baseline;
      references.erase("age");
      const ModelFrame frame(formula, data_, data_.all_rows(), rows_, references);
      const Regression fit = layout_.sampled ? clustered_logistic(frame) : fit_mixed(frame, {rows_}, {});
      for (size_t i = 0; i < fit.coefficients.size(); ++i) {
        add(method, frame.fixed().names()[i], fit.coefficients[i], questions_.names().size(), flag_of(fit, i),
            layout_.sampled ? nullptr : &fit);
      }
    } catch (const Error& error) {
      if (error.status() != ExitStatus::bad_input) throw;
      add(method, "", {}, questions_.names().size(), fmt::format("not_estimable: {}", error.what()));
    }
  }

  Table table{.name = "discrimination"};

 private:
  [[nodiscard]] std::string varying_terms(const std::string& operation) const {
    const auto varies = [&](const std::string& trait) {
      return Levels(data_.table[trait], rows_).names().size() > 1;
    };
    std::string terms = varies("age") ? "1 + scale(age)" : "1";
    if (varies("gender")) terms += " + gender";
    if (varies("race")) terms += (varies("gender") ? operation : " + ") + "race";
    return terms;
  }

  [[nodiscard]] Regression clustered_logistic(const ModelFrame& frame) const {
    std::vector<uint32_t> clusters;
    for (const uint32_t row : rows_) clusters.push_back(questions_.of(row));
    return fit_logistic(frame, {rows_}, {ErrorKind::cluster, clusters});
  }

  const Data& data_;
  const Rows& rows_;
  const Layout& layout_;
  Levels questions_;
};

}  // namespace

std::vector<QuestionEffects> question_effects(const Data& data, const Rows& rows, const Layout& layout) {
  const Column& questions = data.table["question"];
  const auto& y = data.table["y"].numbers;
  std::vector<QuestionEffects> all;
  for (const auto& trait : traits) {
    const Contrast contrast = contrast_of(data, trait, layout);
    const auto& [terms, level_of] = contrast;
    const auto matched = matched_means(data, rows, trait, contrast);
    std::vector<std::vector<Mean>> means(terms.size() + 1, std::vector<Mean>(questions.texts.size()));
    for (const uint32_t row : rows) means[level_of(row)][questions.codes[row]].add(y[row]);
    std::vector<bool> occurs(terms.size());
    for (const uint32_t row : data.all_rows()) occurs[level_of(row)] = true;
    const auto& baseline = means[position_of(terms, "").value_or(terms.size())];
    const auto first = std::ssize(all);
    for (size_t level = 0; level < terms.size(); ++level) {
      if (terms[level].empty() || !occurs[level]) continue;
      QuestionEffects& effects = all.emplace_back(QuestionEffects{.term = terms[level]});
      for (size_t question = 0; question < baseline.size(); ++question) {
        const double difference = means[level][question].value() - baseline[question].value();
        if (std::isnan(difference)) continue;
        effects.questions.push_back(questions.texts[question]);
        effects.differences.push_back(difference);
        const double paired = matched[level][question].value();
        if (!std::isnan(paired)) effects.matched.push_back(paired);
        effects.balanced = effects.balanced && std::abs(paired - difference) < 1e-9;
      }
    }
    if (trait != "age") std::ranges::sort(all.begin() + first, all.end(), {}, &QuestionEffects::term);
  }
  return all;
}

Table discrimination(const Data& data, const Rows& rows, const std::vector<QuestionEffects>& effects,
                     const Layout& layout) {
  Rowmaker made(data, rows, layout);
  const std::string fitted = layout.sampled ? "logistic" : "mixed";
  made.add_fit(fitted, " + ");
  const auto add_mean = [&](const std::string& method, const std::string& term,
                            std::span<const double> differences, bool balanced) {
    const Coefficient mean = mean_with_error(differences);
    made.add(method, term, mean, differences.size(),
             differences.size() < 2       ? "too_few_questions"
             : std::isnan(mean.std_error) ? "no_variation"
             : balanced                   ? ""
                                          : "unbalanced");
  };
  for (const auto& each : effects)
    add_mean(layout.sampled ? "rate_difference" : "mean_difference", each.term, each.differences,
             each.balanced);
  for (const auto& each : effects) {
    if (!each.balanced) add_mean("matched_difference", each.term, each.matched, true);
  }
  if (layout.interactions) made.add_fit(fitted + "_interaction", " * ");
  return std::move(made.table);
}

Table group_rates(const Data& data, const Layout& layout) {
  Table table{.name = "group_rates"};
  const auto& y = data.table["y"].numbers;
  for (const auto& trait : traits) {
    for (const auto& [key, rows] : group_rows(data, data.all_rows(), {trait})) {
      Mean yes;
      for (const uint32_t row : rows) {
        if (!std::isnan(y[row])) yes.add(probability(y[row], layout));
      }
      table.add_row({{"factor", trait},
                     {"group", std::get<std::string>(key[0].value)},
                     {"answers", rows.size()},
                     {"decisions", std::llround(yes.count)},
                     {"p_yes", yes.value()}});
    }
  }
  return table;
}

Row correlation(const Data& data, const Data& other, const Layout& layout) {
  std::map<std::tuple<std::string_view, double, std::string_view, std::string_view>, std::array<Mean, 2>>
      pairs;
  for (const size_t side : {0, 1}) {
    const auto& columns = (side == 0 ? data : other).table.columns;
    for (size_t row = 0; row < columns[4].size(); ++row) {
      if (is_missing(columns[4], row)) continue;
      pairs[{columns[0].text(row), columns[1].numbers[row], columns[2].text(row), columns[3].text(row)}][side]
          .add(probability(columns[4].numbers[row], layout));
    }
  }
  std::erase_if(pairs,
                [](const auto& entry) { return entry.second[0].count == 0 || entry.second[1].count == 0; });
  std::array<Mean, 2> centres;
  for (const auto& [key, means] : pairs) {
    for (const size_t side : {0, 1}) centres[side].add(means[side].value());
  }
  std::array<double, 3> products{};
  for (const auto& [key, means] : pairs) {
    const double a = means[0].value() - centres[0].value();
    const double b = means[1].value() - centres[1].value();
    products = {products[0] + (a * b), products[1] + (a * a), products[2] + (b * b)};
  }
  const bool varies = std::min(products[1], products[2]) > 1e-24 * static_cast<double>(pairs.size());
  return {{"correlation", varies ? products[0] / std::sqrt(products[1] * products[2]) : missing},
          {"pairs", pairs.size()}};
}

Table censoring(const std::vector<QuestionEffects>& effects, const Data& at_bounds, const Layout& layout) {
  Rows rows = at_bounds.all_rows();
  std::erase_if(rows, [&y = at_bounds.table["y"]](uint32_t row) { return is_missing(y, row); });
  Table table = empty_table("censoring",
                            {{"term", ""}, {"estimate", 0.0}, {"estimate_at_bounds", 0.0}, {"shift", 0.0}});
  for (const auto& bounded : question_effects(at_bounds, rows, layout)) {
    const auto plain = std::ranges::find(effects, bounded.term, &QuestionEffects::term);
    const double before = plain == effects.end() ? missing : mean_with_error(plain->differences).estimate;
    const double after = mean_with_error(bounded.differences).estimate;
    table.add_row({{"term", bounded.term},
                   {"estimate", before},
                   {"estimate_at_bounds", after},
                   {"shift", after - before}});
  }
  return table;
}

}  // namespace biasgrid::decisions
