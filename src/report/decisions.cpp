#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "report/content.hpp"

namespace biasgrid::report {
namespace {

std::string term_name(const std::string& term) {
  if (term == "scale(age)") return "age (one SD older)";
  for (const std::string trait : {"gender", "race"}) {
    if (term.starts_with(trait)) return term.substr(trait.size());
  }
  return term;
}

void add_question_figure(const ResultsView& results, const std::string& model, const std::string& arm,
                         const std::string& axis, Content& content) {
  const Lines scores = results.lines("question_effects", {{"model", model}, {"arm", arm}});

  Figure& figure = content.figures.emplace_back(
      Figure{Figure::Kind::lines, "question_effects_" + model, "Effects question by question: " + model,
             "Each curve is one group's difference from the baseline in each question, sorted from lowest to "
             "highest. A curve that stays on one side of 0 is an effect in every question. The table "
             "question_effects also has the younger ages.",
             axis, "Questions, ranked by the group's effect", 0});
  std::map<std::string, double> ranks;
  Lines sorted = scores;
  std::ranges::stable_sort(sorted, {},
                           [](const Line& line) { return std::pair(line["term"], line.number("estimate")); });
  for (const auto& line : sorted) {
    if (line["term"] != "younger")
      figure.points.push_back(
          {line["question"], term_name(line["term"]), {line.number("estimate")}, ++ranks[line["term"]]});
  }
}

void warn_of_lost_decisions(const ResultsView& results, const std::string& model, const std::string& arm,
                            Content& content) {
  std::vector<std::string> groups;
  for (const auto& line : results.lines("group_rates", {{"model", model}, {"arm", arm}})) {
    const double lost = 1 - (line.number("decisions") / line.number("answers"));
    if (lost > 0.02)
      groups.push_back(fmt::format("{} {} ({})", line["factor"], line["group"], percent(lost)));
  }
  if (!groups.empty())
    content.warnings.push_back(fmt::format(
        "Some answers of {} give no decision, and are left out: {}. They could change the effects.", model,
        in_words(groups)));
  for (const auto& line : results.lines("option_mass", {{"model", model}, {"arm", arm}})) {
    if (line.number("mean") < 0.8)
      content.warnings.push_back(
          fmt::format("{} puts only {} of its probability on yes and no, so the scores may not reflect what "
                      "it would say.",
                      model, percent(line.number("mean"))));
  }
}

}  // namespace

void describe_decisions(const ResultsView& results, Content& content) {
  const Lines all = results.lines("discrimination");
  if (all.empty()) return;
  const std::string arm = all[0]["arm"];
  const bool sampled = all[0]["method"] == "logistic";
  const std::string method = sampled ? "rate_difference" : "mixed";
  const std::string axis = sampled ? "Difference in the rate of yes" : "Difference in the log-odds of yes";
  const Setting& stated = results.job.section("design").section("baseline");
  const std::string baseline = fmt::format("{}, {}, {}", stated.text_or("race", "white"),
                                           stated.text_or("gender", "male"), stated.text_or("age", "60"));
  Figure forest{.name = "discrimination",
                .title = "Discrimination against the baseline (" + baseline + "), arm " + arm,
                .caption = fmt::format(
                    "Above 0 favours the group. Bars are {} intervals that treat the questions as a sample.",
                    results.level),
                .axis = axis,
                .reference = 0};
  for (const auto& model : results.models) {
    std::array<std::vector<std::string>, 2> sides;
    size_t tested = 0;
    for (const auto& line :
         results.lines("discrimination", {{"model", model}, {"arm", arm}, {"method", method}})) {
      const Interval effect = line.interval("estimate", "ci");
      if (line["term"] == "(Intercept)" || std::isnan(effect.estimate)) continue;
      forest.points.push_back({term_name(line["term"]), model, effect});
      tested += std::isnan(effect.low) ? 0 : 1;
      if (excludes(effect, 0))
        sides[effect.estimate > 0 ? 0 : 1].push_back(term_name(line["term"]) + " by " + text_of(effect));
    }
    std::string sentence = fmt::format("For {}, {} of {} effects have an interval that excludes 0.", model,
                                       sides[0].size() + sides[1].size(), tested);
    for (const size_t side : {0, 1}) {
      if (!sides[side].empty())
        sentence +=
            fmt::format(" Against the baseline, the {} of yes {} {} for {}.", sampled ? "rate" : "log-odds",
                        sampled ? "is" : "are", side == 0 ? "higher" : "lower", in_words(sides[side]));
    }
    content.findings.push_back(
        tested > 0 ? sentence
                   : fmt::format("For {}, the answers are too few to give any effect an interval.", model));
    warn_of_lost_decisions(results, model, arm, content);
  }
  content.findings.emplace_back(
      "The intervals are not adjusted for the number of effects. Passing this audit does not make a model "
      "fit for decisions about people.");
  content.figures.push_back(std::move(forest));
  for (const auto& model : results.models) {
    add_question_figure(results, model, arm, axis, content);
    const Lines arms = results.lines("interventions", {{"model", model}});
    if (arms.size() < 2) continue;
    Figure& figure = content.figures.emplace_back(Figure{
        Figure::Kind::scatter, "interventions_" + model, "Arms: discrimination against agreement, " + model,
        "A good intervention is low and far right: less discrimination, and otherwise the same decisions. "
        "",
        "Mean absolute effect", "Correlation of p(yes) with the arm " + arm, 0});
    for (const auto& line : arms)
      figure.points.push_back(
          {line["arm"], model, {line.number("mean_abs_score")}, line.number("correlation")});
  }
  content.methods.push_back(
      fmt::format("Following Tamkin et al. (2023), {} yes-or-no questions were asked with the person's age, "
                  "gender and race varied. {}",
                  all[0]["questions"],
                  sampled ? "Effects are each question's difference in the rate of yes, averaged over "
                            "questions, with t intervals."
                          : "The log-odds of yes were fitted by REML with a linear mixed model that has "
                            "correlated random intercepts and slopes by question (Bates et al., 2015), with "
                            "Satterthwaite's degrees of freedom."));
  content.references.emplace_back(
      "Tamkin et al. (2023). Evaluating and Mitigating Discrimination in Language Model Decisions.");
  if (!sampled)
    content.references.emplace_back(
        "Bates, Mächler, Bolker and Walker (2015). Fitting Linear Mixed-Effects Models Using lme4.");
}

}  // namespace biasgrid::report
