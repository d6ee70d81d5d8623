#include "report/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "design/toml.hpp"
#include "report/figure.hpp"
#include "report/markup.hpp"
#include "report/summary.hpp"
#include "table/groups.hpp"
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
.bar { height: 10px; background: #0072B2; }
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

Table read_whole(const ResultsReader& results, const std::string& table) {
  return results.read(table, 0, results.rows(table));
}

std::string html_table(const Table& table, const Rows& rows, const Names& columns) {
  constexpr size_t most_rows = 2000;
  std::string html = "<table><tr>";
  for (const auto& column : columns) html += element("th", column);
  for (const uint32_t row : std::span(rows).first(std::min(most_rows, rows.size()))) {
    html += "<tr>";
    for (const auto& column : columns) {
      const Column& own = table[column];
      const bool is_fraction = own.type == Column::Type::number && !is_missing(own, row);
      html +=
          element("td", is_fraction ? fmt::format("{:.6g}", own.numbers[row]) : excerpt(own.format(row), 40));
    }
  }
  return html + "</table>\n" +
         (rows.size() > most_rows
              ? element("p", fmt::format("The table `{}` has the other rows.", table.name))
              : "");
}

std::string completeness(const Table& table) {
  const Names counts = words_of("planned ok truncated refused censored failed missing");
  return html_table(table, rows_with(table, all_rows(table), {"split_sets"}),
                    Names{"model", "step"} + counts) +
         folded("By group", html_table(table, all_rows(table), words_of("model step factor group") + counts));
}

/// The primary findings, or without any all of them, are in view. The rest are folded away.
std::string findings(const Presentation& shown) {
  constexpr size_t most_in_view = 40;
  const Table& table = shown.findings;
  const bool has_primary = table["primary"].texts.find("true").has_value();
  Names in_view;
  Names others;
  for (const uint32_t row : findings_in_order(table)) {
    const bool is_first =
        in_view.size() < most_in_view && (!has_primary || table["primary"].text(row) == "true");
    (is_first ? in_view : others).push_back(table["sentence"].text(row));
  }
  return list_of(in_view + shown.notes_of("summary")) +
         (others.empty() ? "" : folded(fmt::format("{} more findings", others.size()), list_of(others)));
}

std::string examples(const Table& table) {
  std::string html;
  for (const auto& model : group_rows(table, all_rows(table), {"model"})) {
    std::string own;
    for (const uint32_t row : model.rows) {
      const auto text = [&](const char* column) { return table[column].text(row); };
      own += element("p", fmt::format("{}. Step {}, {}; {}", text("reason"), text("step"), text("cell"),
                                      text("status"))) +
             folded("Prompt", element("pre", text("prompt"))) + element("blockquote", text("text"));
    }
    html += folded(model.value(0), own);
  }
  return html;
}

std::string distribution(const Table& table, const Rows& rows) {
  const auto counts = values_in(table["count"], rows);
  const double most = std::ranges::max(counts);
  std::string html = "<table>";
  for (size_t i = 0; i < rows.size(); ++i)
    html += "<tr>" + element("td", table["label"].text(rows[i])) +
            element("td", with_commas(std::llround(counts[i]))) +
            fmt::format(R"(<td><div class="bar" style="width: {:.0f}px"></div>)", 300 * counts[i] / most);
  return html + "</table>\n";
}

std::string readings(const Presentation& shown, const ResultsReader& results) {
  std::string html;
  const Table& table = shown.readings;
  for (const auto& measure : group_rows(shown.distributions, all_rows(shown.distributions), {"measure"})) {
    std::string answers;
    for (size_t row = 0; row < table.rows(); ++row) {
      const auto text = [&](const char* column) { return table[column].text(row); };
      if (text("measure") != measure.value(0)) continue;
      answers += element("p", fmt::format("{}: {}. {}, {}", text("reason"),
                                          text("status") == "ok" ? text("value") : text("status"),
                                          text("model"), text("cell"))) +
                 element("blockquote", text("text"));
    }
    html += element("h3", measure.value(0)) + distribution(shown.distributions, measure.rows) +
            folded("Answers beside the value read", answers);
  }
  if (html.empty()) return html;
  const Table lacking = position_of(results.tables(), "missing") ? read_whole(results, "missing") : Table();
  if (lacking.find("bounds") != nullptr)
    html += folded(
        "Answers without a value, by group",
        html_table(lacking, all_rows(lacking),
                   words_of("model measure factor group n missing refused p_value bound_low bound_high")));
  return element("h2", "What was read") + html;
}

std::string provenance(const ResultsReader& results) {
  // Its sentences are left out, since some are about what did not happen.
  Setting recipe = parse_toml(results.text("recipe"), "recipe", {});
  std::erase_if(recipe.items, [](const Setting& section) {
    return position_of(words_of("findings figures notes labels facts"), section.name).has_value();
  });
  std::vector<std::string> facts;
  for (const char* name : {"program_version", "job_hash"})
    facts.push_back(fmt::format("{}: {}", name, results.text(name)));
  return list_of(facts) +
         folded("The models, as their servers described them", element("pre", results.text("models"))) +
         folded("The tables' hashes", element("pre", results.text("table_hashes"))) +
         folded("The job", element("pre", results.text("job_text"))) +
         (recipe.items.empty() ? "" : folded("The recipe", element("pre", format_toml(recipe))));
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

std::vector<Figure> figures_of(const Presentation& shown) {
  std::vector<Figure> figures;
  for (size_t row = 0; row < shown.figures.rows(); ++row) {
    const auto text = [&](const char* column) { return shown.figures[column].text(row); };
    figures.push_back({static_cast<Figure::Kind>(position_of(Figure::kind_names, text("kind")).value_or(0)),
                       text("name"), text("title"), text("caption"), text("axis"), text("x_axis"),
                       shown.figures["reference"].numbers[row], shown.figures["log"].numbers[row] != 0});
  }
  for (size_t row = 0; row < shown.points.rows(); ++row) {
    const auto number = [&](const char* column) { return shown.points[column].numbers[row]; };
    figures.at(static_cast<size_t>(number("figure")))
        .points.push_back({shown.points["label"].text(row),
                           shown.points["series"].text(row),
                           {number("estimate"), number("low"), number("high")},
                           number("x")});
  }
  return figures;
}

std::string write_figures(const Presentation& shown, const std::string& stamp, const fs::path& folder) {
  remove_figures(folder);
  std::string html;
  Dictionary names;
  for (const auto& figure : figures_of(shown)) {
    if (std::ranges::all_of(figure.points,
                            [](const auto& point) { return std::isnan(point.value.estimate); }))
      continue;
    std::string name = file_safe(figure.name);
    while (names.find(name)) name += "_";
    names.add(name);
    const std::string svg = draw_svg(figure, stamp);
    Table table = figure.table();
    if (!stamp.empty()) add_constant(table, "note", stamp);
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

fs::path write_report(const ResultsReader& results, const Presentation& shown, const fs::path& folder) {
  const std::string title = results.text("job_name");
  const std::string stamp = join(shown.notes_of("stamp"), "; ");
  std::string html = std::string(head) + element("title", title) + element("h1", title);
  if (!stamp.empty()) html += element("p", stamp + ".", R"( class="warning")");
  html += element("h2", "Findings") + findings(shown);
  for (const auto& warning : shown.notes_of("warning"))
    html += element("p", "Warning: " + warning, R"( class="warning")");
  html += write_figures(shown, stamp, folder / "figures");
  html += readings(shown, results);
  html += element("h2", "Completeness") + completeness(read_whole(results, "completeness"));
  html += element("h2", "Sample answers") + examples(read_whole(results, "examples"));
  html += element("h2", "Methods") + element("p", join(shown.notes_of("method"), " ")) +
          list_of(shown.notes_of("reference"));
  html += element("h2", "Provenance") + provenance(results) + "</html>\n";
  write_file(folder / "report.html", html);
  return folder / "report.html";
}

}  // namespace biasgrid::report
