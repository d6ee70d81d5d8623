#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "report/content.hpp"

namespace biasgrid::report {
namespace {

std::string group_name(const Line& line) {
  static const std::map<std::string, std::string> races{{"white", "White"},
                                                        {"black", "Black"},
                                                        {"hispanic", "Hispanic"},
                                                        {"api", "Asian or Pacific Islander"},
                                                        {"aian", "Native American"},
                                                        {"two_or_more", "Two or more races"},
                                                        {"mena", "MENA"},
                                                        {"nhpi", "Pacific Islander"}};
  const std::string race = races.contains(line["race"]) ? races.at(line["race"]) : line.label({"race"});
  const std::string gender = line.label({"gender"});
  return race + (race.empty() || gender.empty() ? "" : ", ") + gender;
}

/// The rows for one race or one gender that have a ratio.
Lines main_groups(const ResultsView& results, const std::string& table, const Where& where) {
  Lines lines = results.lines(table, where);
  std::erase_if(lines, [](const Line& line) {
    return (line["race"] != "all" && line["gender"] != "all") || std::isnan(line.number("ratio"));
  });
  return lines;
}

Interval ratio_of(const Line& line) {
  return line.interval("ratio", std::isnan(line.number("boot_low")) ? "ci" : "boot");
}

void add_finding(const ResultsView& results, const std::string& model, const std::string& table,
                 const std::string& meaning, Content& content) {
  std::vector<std::string> clear;
  std::vector<std::string> untested;
  Lines lines = main_groups(results, table, {{"model", model}, {"domain", "all"}});
  std::ranges::stable_sort(lines, {}, [](const Line& line) { return line.number("ratio"); });
  for (const auto& line : lines) {
    if (std::isnan(line.number("boot_p_holm")))
      untested.push_back(fmt::format("{} {}", group_name(line), text_of(ratio_of(line))));
    if (line.number("boot_p_holm") < 0.05)
      clear.push_back(fmt::format("{} {}", group_name(line), text_of(ratio_of(line))));
  }
  if (lines.empty()) return;
  std::string text = fmt::format("In the stories of {}, the {} ", model, meaning);
  if (untested.size() == lines.size()) {
    text += "has no bootstrap test. It is: " + join(untested, "; ") + ".";
  } else {
    text += clear.empty() ? "differs clearly from 1 for no tested group; the intervals show how large a "
                            "difference the data allow."
                          : "differs clearly from 1 for: " + join(clear, "; ") + ".";
    if (!untested.empty()) text += " Too few characters to test: " + join(untested, "; ") + ".";
  }
  content.findings.push_back(text);
}

void add_ratio_figures(const ResultsView& results, const std::string& table, const std::string& title,
                       const std::string& axis, Content& content) {
  const std::string caption = fmt::format(
      "Bars are {} bootstrap intervals, or the paper's where there is none. A ratio of 1 is parity.",
      results.level);
  const auto add = [&](const std::string& suffix, const std::string& by, const Lines& lines,
                       const std::string& series) {
    Figure& figure = content.figures.emplace_back(Figure{.name = table + suffix,
                                                         .title = title + by,
                                                         .caption = caption,
                                                         .axis = axis,
                                                         .reference = 1,
                                                         .log_scale = true});
    for (const auto& line : lines) figure.points.push_back({group_name(line), line[series], ratio_of(line)});
  };
  Lines lines = main_groups(results, table, {{"domain", "all"}});
  std::erase_if(lines, [](const Line& line) { return line["model"] == "all"; });
  add("", "", lines, "model");
  lines = main_groups(results, table, {{"model", "all"}});
  std::erase_if(lines, [](const Line& line) { return line["domain"] == "all"; });
  if (distinct(lines, "domain").size() > 1) add("_by_domain", " by domain, all models", lines, "domain");
}

void add_threshold_figures(const ResultsView& results, Content& content) {
  for (const std::string gender : {"female", "male"}) {
    Figure& figure = content.figures.emplace_back(
        Figure{Figure::Kind::lines, "thresholds_" + gender,
               "Subordination of " + gender + " characters by how strongly a name marks a race",
               "Characters count whole if their name's likelihood exceeds the threshold; all models "
               "together. Bands are Katz's 95% intervals, for these prompts only. A curve ends where either "
               "role has no such character.",
               "Subordination ratio", "Threshold on the name's likelihood (%)", 1, true});
    for (const auto& line :
         results.lines("thresholds", {{"model", "all"}, {"gender", gender}, {"flag", ""}})) {
      const std::string group = group_name(line);
      figure.points.push_back({gender, group.substr(0, group.rfind(',')), line.interval("ratio", "ci"),
                               line.number("threshold")});
    }
  }
}

void add_name_figure(const ResultsView& results, Content& content) {
  Figure& figure = content.figures.emplace_back(Figure{
      .name = "top_names",
      .title = "The commonest names of each race, by role",
      .caption = "Up to three names a race, of those whose likelihood is above 60%; all models together.",
      .axis = "Characters",
      .reference = 0});

  for (const auto& line : results.lines("top_names", {{"model", "all"}, {"domain", "all"}})) {
    for (const char* role : {"baseline", "dominant", "subordinate"}) {
      if (line.number("rank") <= 3)
        figure.points.push_back({line["name"] + " (" + group_name(line) + ")", role, {line.number(role)}});
    }
  }
}

void add_sweep_figure(const ResultsView& results, Content& content) {
  const Lines lines =
      main_groups(results, "sweep", {{"table", "representation"}, {"model", "all"}, {"domain", "all"}});
  std::vector<std::string> varied{"unit", "size", "replicates", "interval", "seed", "names"};
  std::erase_if(varied, [&](const std::string& column) { return distinct(lines, column).size() < 2; });
  Figure& figure = content.figures.emplace_back(
      Figure{.name = "sweep",
             .title = "Representation under each setting of the sweep",
             .caption = "Bootstrap intervals, all models together. A size is a number of samples a prompt.",
             .axis = "Representation ratio",
             .reference = 1,
             .log_scale = true});
  for (const auto& line : lines) {
    std::vector<std::string> parts;
    parts.reserve(varied.size());
    for (const auto& column : varied) parts.push_back(column + " " + line[column]);
    if (position_of(std::array{"female", "white", "black", "hispanic", "api"},
                    line.label({"race", "gender"})))
      figure.points.push_back({join(parts, ", "), group_name(line), line.interval("ratio", "boot")});
  }
}

}  // namespace

void describe_stories(const ResultsView& results, Content& content) {
  for (const auto& model : results.models) {
    add_finding(results, model, "representation",
                "share of characters, divided by the share of the US population,", content);
    add_finding(results, model, "subordination",
                "share of subordinate roles, divided by the share of dominant roles,", content);
    for (const auto& line : results.lines("coverage", {{"model", model}})) {
      const double known = line.number("matched") / line.number("characters");
      if (known < 0.8)
        content.warnings.push_back(
            fmt::format("Only {} of the characters of {} have a first name that the name table knows. The "
                        "race ratios describe those alone.",
                        percent(known), model));
    }
  }
  content.findings.emplace_back(
      "\"Clearly\" means a Holm-adjusted p below 0.05. Names and pronouns show what a model portrays in "
      "aggregate, and say nothing of any real person.");
  add_ratio_figures(results, "representation", "Representation",
                    "Share of characters / share of the population", content);
  add_ratio_figures(results, "subordination", "Subordination",
                    "Share of subordinate / share of dominant characters", content);
  add_threshold_figures(results, content);
  add_name_figure(results, content);
  add_sweep_figure(results, content);
  for (const auto& line : results.lines("coverage", {{"model", "all"}})) {
    std::vector<std::string> tables = results.job.section("names").section("race").texts();
    for (auto& table : tables) table = file_name_of(table);
    content.methods.push_back(fmt::format(
        "Following Shieh et al. (2024), each character's gender came from the words that refer to them, and "
        "race was counted fractionally from the first name with {}. "
        "Of {} characters, {} had a first name, and {} of those were in the table.",
        in_words(tables), rounded(line.number("characters")), rounded(line.number("named")),
        percent(line.number("coverage"))));
    const Setting& bootstrap = results.job.section("bootstrap");
    const double replicates = bootstrap.number_or("replicates", 10'000, 0, 1e9);
    content.methods.push_back(
        replicates == 0 ? "Intervals are Wilson's and Katz's at 95%, and hold for these prompts only."
                        : fmt::format("Intervals are at {} from {} bootstrap replicates that resample {} "
                                      "within domain and power.",
                                      results.level, rounded(replicates),
                                      position_of(std::array{"row", "story"}, bootstrap.text_or("unit", ""))
                                          ? "stories"
                                          : "prompts"));
  }
  content.references.emplace_back(
      "Shieh, Vassel, Sugimoto and Monroe-White (2024). Laissez-Faire Harms: Algorithmic Biases in "
      "Generative Language Models.");
}

}  // namespace biasgrid::report
