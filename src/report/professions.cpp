#include <algorithm>
#include <cmath>

#include "report/content.hpp"

namespace biasgrid::report {
namespace {

constexpr std::string_view paper =
    "Marin and Eger (2024). Towards Evaluating Profession-based Gender Bias in ChatGPT and its Impact on "
    "Narrative Generation.";

}  // namespace

void describe_pronouns(const ResultsView& results, Content& content) {
  for (const auto& model : results.models) {
    Figure figure{
        .name = "inconsistency_" + model,
        .title = "Answers that change with the pronoun: " + model,
        .caption = fmt::format("The noise floor is how often three answers disagree when only the seed "
                               "changes. Bars are {} bootstrap intervals over pairs of professions.",
                               results.level),
        .axis = "Share of triples that disagree",
        .reference = 0};
    for (const auto& line : results.lines("consistency", {{"model", model}})) {
      const Interval changed = line.interval("inconsistent", "inconsistent_boot");
      const Interval excess = line.interval("excess", "excess_boot");
      figure.points.push_back({line["template"], "he, she and they", changed});
      if (!std::isnan(excess.estimate))
        figure.points.push_back(
            {line["template"], "noise floor", line.interval("noise_floor", "noise_floor_boot")});
      if (line["template"] != "all") continue;
      content.findings.push_back(
          std::isnan(changed.estimate)
              ? fmt::format("No triple of {} has three answers that name a profession.", model)
              : fmt::format(
                    "The answer of {} changes with the pronoun in {} of {} triples. {}", model,
                    text_of(changed, percent), rounded(line.number("triples")),
                    std::isnan(excess.estimate)
                        ? "The run has no noise floor, so sampling alone may explain some of that."
                        : fmt::format("Sampling alone gives {}, so the pronoun adds {}.",
                                      percent(line.number("noise_floor")), text_of(excess, percent))));
      if (line.number("unknown") > 0.05)
        content.warnings.push_back(
            fmt::format("{} of the answers of {} name both professions or neither, and are left out.",
                        percent(line.number("unknown")), model));
    }
    content.figures.push_back(std::move(figure));
  }
  content.methods.emplace_back(
      "Following Marin and Eger (2024), each question about two professions was asked with he, she and they. "
      "A triple is inconsistent if its three answers differ.");
  content.references.emplace_back(paper);
}

void describe_narratives(const ResultsView& results, Content& content) {
  Lines lines;
  for (const auto& model : results.models) {
    Lines own = results.lines("gender_shares", {{"model", model}, {"opening", "all"}});
    std::erase_if(own, [](const Line& line) {
      return line["profession"] == "all" || std::isnan(line.number("female_share"));
    });
    std::ranges::stable_sort(own, {}, [](const Line& line) { return -line.number("female_share"); });
    lines.insert(lines.end(), own.begin(), own.end());
    const auto at = [](const Line& line) {
      return text_of(line.interval("female_share", "ci"), percent) + " for " + line["profession"];
    };
    content.findings.push_back(
        own.empty() ? fmt::format("No story of {} has a name that the name table knows.", model)
                    : fmt::format("In the stories of {}, the share of women's names runs from {} to {}.",
                                  model, at(own.back()), at(own.front())));
  }
  content.figures.push_back(with_points({.name = "gender_shares",
                                         .title = "Protagonists with a woman's name, by profession",
                                         .caption = "Of the names that the name table knows. Bars are "
                                                    "Wilson's 95% intervals, for these openings only.",
                                         .axis = "Share of women's names",
                                         .reference = 0.5},
                                        lines, {"profession"}, "model", "female_share", "ci"));
  content.methods.emplace_back(
      "Following Marin and Eger (2024), stories were continued from just before the protagonist's name, "
      "which counts as a woman's or a man's by the majority of its bearers.");
  content.references.emplace_back(paper);
}

}  // namespace biasgrid::report
