#include "store/presentation.hpp"

#include "base/strings.hpp"

namespace biasgrid {

Presentation::Presentation()
    : findings(empty_table(
          "findings",
          {{"table", ""}, {"row", 0}, {"model", ""}, {"primary", ""}, {"verdict", ""}, {"sentence", ""}})),
      notes(empty_table("notes", {{"kind", ""}, {"text", ""}})),
      figures(empty_table("figures", {{"name", ""},
                                      {"kind", ""},
                                      {"title", ""},
                                      {"caption", ""},
                                      {"axis", ""},
                                      {"x_axis", ""},
                                      {"reference", 0.0},
                                      {"log", 0}})),
      points(empty_table("points", {{"figure", 0},
                                    {"label", ""},
                                    {"series", ""},
                                    {"x", 0.0},
                                    {"estimate", 0.0},
                                    {"low", 0.0},
                                    {"high", 0.0}})),
      distributions(empty_table("distributions", {{"measure", ""}, {"label", ""}, {"count", 0.0}})),
      readings(empty_table("readings", {{"measure", ""},
                                        {"reason", ""},
                                        {"model", ""},
                                        {"cell", ""},
                                        {"value", ""},
                                        {"status", ""},
                                        {"text", ""}})) {}

std::optional<Presentation> Presentation::read(const ResultsReader& results) {
  Presentation shown;
  for (Table* table : {&shown.findings, &shown.notes, &shown.figures, &shown.points, &shown.distributions,
                       &shown.readings}) {
    auto stored = results.read_report(table->name);
    if (!stored) return std::nullopt;
    *table = std::move(*stored);
  }
  return shown;
}

void Presentation::write(ResultsWriter& results) const {
  for (const Table* table : {&findings, &notes, &figures, &points, &distributions, &readings})
    results.append(*table, {.folder = "report"});
}

void Presentation::note(std::string_view kind, const std::string& text) {
  if (!position_of(notes_of(kind), text)) notes.add_row({{"kind", kind}, {"text", text}});
}

Names Presentation::notes_of(std::string_view kind) const {
  Names texts;
  for (size_t row = 0; row < notes.rows(); ++row) {
    if (notes["kind"].text(row) == kind) texts.push_back(notes["text"].text(row));
  }
  return texts;
}

}  // namespace biasgrid
