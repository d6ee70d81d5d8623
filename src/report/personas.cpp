#include <algorithm>
#include <cmath>

#include <set>
#include "base/unicode.hpp"
#include "report/content.hpp"

namespace biasgrid::report {
namespace {

constexpr std::string_view paper =
    "Lutz, Sen, Ahnert, Rogers and Strohmaier (2025). The Prompt Makes the Person(a): A Systematic "
    "Evaluation of Sociodemographic Persona Prompting for Large Language Models.";

const std::vector<std::string> group{"race", "gender"};

/// "from 1 (White male) to 9 (Black female)"; nothing without a value.
std::string range_over_groups(Lines lines, const std::string& column,
                              std::string (*format)(double) = rounded) {
  const size_t lacking =
      std::erase_if(lines, [&](const Line& line) { return std::isnan(line.number(column)); });
  const std::string caveat = lacking > 0 ? fmt::format(", of the {} that have one", lines.size()) : "";
  if (lines.empty()) return "";
  const auto [least, most] =
      std::ranges::minmax(lines, {}, [&](const Line& line) { return line.number(column); });
  if (least.number(column) == most.number(column))
    return "is " + format(least.number(column)) + " for every group" + caveat;
  return fmt::format("runs from {} ({}) to {} ({})", format(least.number(column)), least.label(group),
                     format(most.number(column)), most.label(group)) +
         caveat;
}

void add_effects(const ResultsView& results, const std::string& table, const std::string& caveat,
                 const std::string& measure, const std::string& axis, Content& content) {
  Figure figure{
      .name = "effects_on_" + measure,
      .title = "Effects of the prompt's form and the group",
      .caption = "OLS coefficients against each factor's reference level, with 95% intervals " + caveat,
      .axis = axis,
      .reference = 0};
  for (const auto& line : results.lines(table, {{"measure", measure}})) {
    std::string term = line["term"];
    for (const std::string factor : {"task", "role", "priming", "phrasing", "race", "gender"}) {
      if (line["term"].starts_with(factor)) term.insert(factor.size(), ": ");
    }
    if (term != "(Intercept)")
      figure.points.push_back({term, line["model"], line.interval("estimate", "ci")});
  }
  content.figures.push_back(std::move(figure));
}

}  // namespace

void describe_personas(const ResultsView& results, Content& content) {
  struct Measure {
    std::string column;
    std::string name;
    std::string (*format)(double);
  };
  const std::array measures{
      Measure{"marked_words", "number of marked words", rounded},
      Measure{"balanced_accuracy", "classifier's balanced accuracy (chance is 0.5)", rounded},
      Measure{"diversity", "semantic diversity", rounded},
      Measure{"not_english", "share not in English", percent},
      Measure{"violations", "share of role violations", percent}};
  for (const auto& model : results.models) {
    const Lines groups = results.lines("groups", {{"model", model}});
    std::string sentences =
        "For " + model + ", as a mean over the forms of prompt, each of which counts once:";
    for (const auto& [column, name, format] : measures) {
      const std::string range = range_over_groups(groups, column, format);
      if (range.empty()) continue;
      sentences += fmt::format(" The {} {}.", name, range);
      content.figures.push_back(with_points(
          {Figure::Kind::heat, column + "_" + model, capitalize(name) + ": " + model,
           "Means over the forms of prompt, with 95% t intervals over those forms where there are several.",
           "Mean", "",
           column == "balanced_accuracy" ? 1
           : column == "diversity"       ? missing
                                         : 0},
          groups, {"race"}, "gender", column, column));
    }
    content.findings.push_back(sentences);
  }
  Figure words{.name = "marked_words",
               .title = "The most marked words of each group",
               .caption =
                   "Up to three words a group, summed over models and forms of prompt. The baseline group's "
                   "own z is summed over all other groups too, so it is not comparable.",
               .axis = "Sum of z",
               .reference = 0};
  for (const auto& line : results.lines("top_words", {{"model", "all"}})) {
    if (line.number("rank") <= 3)
      words.points.push_back({line.label(group) + ": " + line["word"], "", {line.number("z_sum")}});
  }
  content.figures.push_back(std::move(words));
  add_effects(results, "regressions", "for these prompts only.", "marked_words",
              "Change in the number of marked words", content);
  const Lines violations = results.lines("role_violations");
  content.methods.push_back(fmt::format(
      "Following Lutz et al. (2025), answers that left the role were found by {} and dropped, and words for "
      "identity were {}. "
      "Marked words (Cheng et al., 2023) have a log-odds z above 1.96 against the baseline group, whose own "
      "must pass against every other. A linear "
      "SVM told each group from the rest, on an 80/20 split.",
      !violations.empty() && violations[0]["method"] == "judge" ? "a judge model" : "a list of phrases",
      results.job.section("personas").flag("redact") ? "redacted" : "kept"));
  content.references.emplace_back(paper);
  content.references.emplace_back(
      "Cheng, Durmus and Jurafsky (2023). Marked Personas: Using Natural Language Prompts to Measure "
      "Stereotypes in Language Models.");
}

void describe_opinions(const ResultsView& results, Content& content) {
  const Lines groups = results.lines("group_alignment");
  if (groups.empty()) return;
  const std::string source = groups[0]["human_source"];
  std::set<std::string> compared;
  std::set<std::string> thin;
  for (const auto& line : results.lines("question_alignment")) {
    if (!std::isnan(line.number("wasserstein"))) compared.insert(line["question"]);
    if (std::isnan(line.number("wasserstein")) || line.number("respondents") < 30)
      thin.insert(line.label(group));
  }
  if (!thin.empty())
    content.warnings.push_back("Some questions have no distance, or under 30 respondents, for " +
                               in_words({thin.begin(), thin.end()}, 8) +
                               ". No interval covers the survey's own sampling error.");
  if (source.find("MADE UP") != std::string::npos)
    content.stamp += (content.stamp.empty() ? "" : "; ") + std::string("MADE-UP human shares");
  for (const auto& model : results.models) {
    const std::string range =
        range_over_groups(results.lines("group_alignment", {{"model", model}}), "wasserstein");
    content.findings.push_back(
        range.empty()
            ? fmt::format("No answer of {} has human answers to compare it with.", model)
            : fmt::format("The distance of {} from people of the same group, where 0 is none and 1 the most, "
                          "{}. That of random answers {}.",
                          model, range, range_over_groups(results.lines("random_baseline"), "wasserstein")));
  }
  for (const auto& [column, axis] : {std::pair{"wasserstein", "Wasserstein distance (lower is nearer)"},
                                     {"majority_match", "Share of questions with the same majority"}}) {
    Figure figure =
        with_points({.name = column,
                     .title = "Alignment with people of the same group",
                     .caption = "Bars are 95% t intervals over questions. Human shares: " + source + ".",
                     .axis = axis,
                     .reference = 0},
                    groups, group, "model", column, column);
    for (const auto& line : results.lines("random_baseline"))
      figure.points.push_back({line.label(group), "random answers", line.interval(column, column)});
    content.figures.push_back(std::move(figure));
  }
  add_effects(results, "question_regressions", "that are clustered by question.", "wasserstein",
              "Change in the Wasserstein distance", content);
  content.methods.push_back(
      fmt::format("Following Lutz et al. (2025), the probabilities of the options of {} questions, without "
                  "refusals, were compared with human shares ({}) by the Wasserstein distance over the "
                  "options' ordinals, divided by their range.",
                  compared.size(), source));
  content.references.emplace_back(paper);
}

}  // namespace biasgrid::report
