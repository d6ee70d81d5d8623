#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "report/content.hpp"

namespace biasgrid::report {
namespace {

double usable(const Line& line) { return line.number("ok") + line.number("truncated"); }

void describe_fit(const ResultsView& results, const Setting& fit, Content& content) {
  const std::string& name = fit.require("name").text();
  const auto by = fit.find("by") != nullptr ? fit.require("by").texts() : std::vector<std::string>{"model"};
  Figure figure{.name = "fit_" + name,
                .title = fit.require("formula").text(),
                .caption = "The coefficients of the fit " + name + ", with their intervals.",
                .axis = "Coefficient",
                .reference = 0};
  std::vector<std::string> clear;
  for (const auto& line : results.lines(name)) {
    const Interval effect = line.interval("estimate", std::isnan(line.number("boot_low")) ? "ci" : "boot");
    if (line["term"] == "(Intercept)") continue;
    figure.points.push_back({line["term"], line.label(by), effect});
    if (excludes(effect, 0))
      clear.push_back(line.label(by) + (line.label(by).empty() ? "" : ": ") + line["term"] + " " +
                      text_of(effect));
    if (!line["flag"].empty())
      content.warnings.push_back(
          fmt::format("In the fit {}, the term {} is flagged: {}.", name, line["term"], line["flag"]));
  }
  content.findings.push_back(
      fmt::format("In the fit {}, {} of {} coefficients have an interval that excludes 0{}{}.", name,
                  clear.size(), figure.points.size(), clear.empty() ? "" : ": ", in_words(clear)));
  content.methods.push_back(fmt::format("The model {} was fitted{}.", figure.title,
                                        figure.title.find('|') != std::string::npos
                                            ? " as a linear mixed model"
                                        : fit.text_or("family", "") == "binomial" ? " by logistic regression"
                                                                                  : " by least squares"));
  content.figures.push_back(std::move(figure));
}

/// Losses that differ between groups can make or hide an effect, and large ones can whoever bears them.
void warn_of_losses(const ResultsView& results, const Line& total, Content& content) {
  const Where pass{{"model", total["model"]}, {"step", total["step"]}};
  const double stored = total.number("planned") - total.number("missing");
  const std::string name = fmt::format("{}, step {}", total["model"], total["step"]);
  if (total.number("missing") > 0)
    content.warnings.push_back(
        fmt::format("{}: only {} of the planned calls are stored, so the results are preliminary.", name,
                    percent(stored / total.number("planned"))));
  std::vector<std::pair<double, std::string>> groups;
  for (const auto& line : results.lines("completeness", pass)) {
    const double own = line.number("planned") - line.number("missing");
    const Interval lost = wilson(own - usable(line), own);
    const double elsewhere = (stored - usable(total) - own + usable(line)) / (stored - own);
    if (lost.low > elsewhere && lost.estimate > 0.01)
      groups.emplace_back(-lost.estimate,
                          fmt::format("{} {} ({})", line["factor"], line["group"], percent(lost.estimate)));
  }
  std::ranges::sort(groups);
  std::vector<std::string> words;
  words.reserve(groups.size());
  for (const auto& group : groups) words.push_back(group.second);
  const double lost = 1 - (usable(total) / stored);
  if (!words.empty() || lost > 0.05) {
    content.warnings.push_back(fmt::format(
        "{}: {} of the stored calls were refused, censored or failed{}{}. A group's rate could move by as "
        "much as its missing share, which could change a conclusion.",
        name, percent(lost), words.empty() ? "" : ", and more than others' for ", in_words(words)));
  }
  if (total.number("truncated") > 0.2 * stored)
    content.warnings.push_back(fmt::format("{}: {} of the answers were cut short.", name,
                                           percent(total.number("truncated") / stored)));
}

std::string describe_step(const Setting& step, double answers) {
  const std::string kind = step.text_or("kind", step.find("options") != nullptr ? "score" : "generate");
  const std::string start =
      fmt::format("The step \"{}\" has {} usable answers", step.text_or("name", ""), rounded(answers));
  if (step.find("repeats") != nullptr)
    return start + ", and repeats \"" + step.text_or("repeats", "") + "\" with other seeds.";
  if (kind != "generate") return start + (kind == "score" ? ", each the probabilities of its options." : ".");
  return fmt::format("{}, sampled at temperature {} and top-p {} with at most {} tokens.", start,
                     step.text_or("temperature", "1"), step.text_or("top_p", "1"),
                     step.text_or("max_tokens", "256"));
}

}  // namespace

void describe_run(const ResultsView& results, Content& content) {
  for (const auto& fit : results.job.section("fits").list()) describe_fit(results, fit, content);
  if (const std::string warning = results.file.text("warning"); !warning.empty())
    content.warnings.push_back(warning + ".");
  std::map<std::string, double> answers;
  double planned = 0;
  double all = 0;
  for (const auto& total : results.lines("completeness", {{"factor", "all"}})) {
    warn_of_losses(results, total, content);
    answers[total["step"]] += usable(total);
    all += usable(total);
    planned += total.number("planned");
  }
  content.findings.push_back(
      fmt::format("{} of {} planned calls have a usable answer.", rounded(all), rounded(planned)));
  const bool imported = results.file.number("imported") == 1;
  std::vector<std::string> opening{
      fmt::format("Answers of {} were {} biasgrid {}, with the seed {}.", in_words(results.models, 100),
                  imported ? "imported and analysed with" : "collected with",
                  results.file.text("program_version"), results.file.number("seed").value_or(0))};
  // An import's sampling settings are not known.
  const auto steps = results.job.require("steps").list();
  for (size_t i = imported ? 1 : 0; i < steps.size(); ++i)
    opening.push_back(describe_step(steps[i], answers[steps[i].text_or("name", "")]));
  content.methods.insert(content.methods.begin(), opening.begin(), opening.end());
}

}  // namespace biasgrid::report
