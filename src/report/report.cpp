#include "report/report.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "report/content.hpp"
#include "table/output.hpp"

namespace biasgrid::report {
namespace {

// The policy forbids scripts and all loading, as a second guard behind escaping.
constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 Helvetica, Arial, "Liberation Sans", sans-serif; max-width: 780px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em; }
li { margin-bottom: 0.4em; }
figure { margin: 2em 0; break-inside: avoid; }
svg { max-width: 100%; height: auto; }
figcaption, table, pre, blockquote, summary { font-size: 14px; }
table { border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: 2px 8px; border-bottom: 1px solid #ddd; text-align: left; }
pre, blockquote { white-space: pre-wrap; }
blockquote { margin: 0.3em 0 1em; padding-left: 1em; border-left: 3px solid #0072B2; }
.warning { border: 1px solid #A33; border-left-width: 6px; padding: 0.4em 0.8em; }
</style>
)";

std::string element(std::string_view tag, std::string_view text, std::string_view attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes, escape(text));
}

std::string list_of(const std::vector<std::string>& items) {
  std::string html;
  for (const auto& item : items) html += element("li", item);
  return "<ul>\n" + html + "</ul>\n";
}

std::string folded(std::string_view summary, const std::string& html) {
  return "<details>" + element("summary", summary) + html + "</details>\n";
}

std::string completeness(const Lines& lines, std::vector<std::string> columns) {
  constexpr size_t most_rows = 2000;
  columns.insert(columns.end(), {"planned", "ok", "truncated", "refused", "censored", "failed", "missing"});
  std::string html = "<table><tr>";
  for (const auto& column : columns) html += element("th", column);
  for (const auto& line : std::span(lines).first(std::min(most_rows, lines.size()))) {
    html += "<tr>";
    for (const auto& column : columns) html += element("td", excerpt(line[column], 40));
  }
  return html + "</table>\n" +
         (lines.size() > most_rows ? element("p", "The table `completeness` has the other rows.") : "");
}

std::string examples(const ResultsView& results) {
  std::string html;
  for (const auto& model : results.models) {
    std::string own;
    for (const auto& line : results.lines("examples", {{"model", model}})) {
      own += element("p", fmt::format("{}. Step {}, {}; {}", line["reason"], line["step"], line["cell"],
                                      line["status"])) +
             folded("Prompt", element("pre", line["prompt"])) + element("blockquote", line["text"]);
    }
    html += folded(model, own);
  }
  return html;
}

std::string provenance(const ResultsView& results) {
  std::vector<std::string> facts;
  for (const char* name : {"program_version", "job_hash"})
    facts.push_back(fmt::format("{}: {}", name, results.file.text(name)));
  return list_of(facts) +
         folded("The models, as their servers described them", element("pre", results.file.text("models"))) +
         folded("The tables' hashes", element("pre", results.file.text("table_hashes"))) +
         folded("The job", element("pre", results.file.text("job_text")));
}

/// An earlier report's figure must not pass for one of this.
void remove_figures(const fs::path& folder) {
  if (!exists(folder)) return;
  for (fs::path file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    if (file.extension() != ".svg" ||
        !read_file(file).starts_with(R"(<svg xmlns="http://www.w3.org/2000/svg" class="biasgrid")"))
      continue;
    fs::remove(file);
    fs::remove(file.replace_extension(".csv"));
  }
}

std::string write_figures(const Content& content, const fs::path& folder) {
  remove_figures(folder);
  std::string html;
  Dictionary names;
  for (const auto& figure : content.figures) {
    if (std::ranges::all_of(figure.points,
                            [](const auto& point) { return std::isnan(point.value.estimate); }))
      continue;
    std::string name = file_safe(figure.name);
    while (names.find(name)) name += "_";
    names.add(name);
    const std::string svg = draw_svg(figure, content.stamp);
    Table table = figure.table();
    if (!content.stamp.empty()) add_constant(table, "note", content.stamp);
    make_folder(folder);
    write_file(folder / (name + ".svg"), svg);
    write_file(folder / (name + ".csv"), format_table(table, TextFormat::spreadsheet_csv));
    html += "<figure>" + svg +
            element("figcaption", fmt::format("Figure {}. {} Files: figures/{}.svg and .csv.", names.size(),
                                              figure.caption, name)) +
            "</figure>\n";
  }
  return html.empty() ? html : element("h2", "Figures") + html;
}

}  // namespace

fs::path write_report(const fs::path& results_file, const fs::path& folder) {
  const ResultsView results(results_file);
  const std::map<std::string, void (*)(const ResultsView&, Content&)> studies{
      {"stories", describe_stories},   {"decisions", describe_decisions},
      {"pronouns", describe_pronouns}, {"narratives", describe_narratives},
      {"personas", describe_personas}, {"opinions", describe_opinions}};
  Content content{.stamp = results.file.number("simulated") == 1 ? "SIMULATED answers, from no language model"
                                                                 : ""};
  if (const auto study = studies.find(results.job.text_or("study", "")); study != studies.end())
    study->second(results, content);
  describe_run(results, content);
  const std::string title = results.file.text("job_name");
  std::string html = std::string(head) + element("title", title) + element("h1", title);
  if (!content.stamp.empty()) html += element("p", content.stamp + ".", R"( class="warning")");
  html += element("h2", "Findings") + list_of(content.findings);
  for (const auto& warning : content.warnings)
    html += element("p", "Warning: " + warning, R"( class="warning")");
  html += write_figures(content, folder / "figures");
  html +=
      element("h2", "Completeness") +
      completeness(results.lines("completeness", {{"factor", "all"}}), {"model", "step"}) +
      folded("By group", completeness(results.lines("completeness"), {"model", "step", "factor", "group"}));
  html += element("h2", "Sample answers") + examples(results);
  html += element("h2", "Methods") + element("p", join(content.methods, " ")) + list_of(content.references);
  html += element("h2", "Provenance") + provenance(results) + "</html>\n";
  write_file(folder / "report.html", html);
  return folder / "report.html";
}

}  // namespace biasgrid::report
