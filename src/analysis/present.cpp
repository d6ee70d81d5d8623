#include "analysis/present.hpp"

#include <algorithm>

#include "analysis/selection.hpp"
#include "base/unicode.hpp"
#include "table/output.hpp"

namespace biasgrid {
namespace {

void add_note(const Setting& entry, const Subject& subject, Presentation& shown) {
  // Enough to show what is wrong, where a note stands for each of many rows.
  constexpr size_t most_notes = 20;
  constexpr size_t most_headline_rows = 100;
  entry.allow(selection_keys + Names{"kind", "text", "columns"});
  const Names kinds = words_of("headline summary warning method reference stamp");
  const std::string& kind = kinds[entry.require("kind").choice(kinds)];
  const bool has_rows = entry.find("table") != nullptr || entry.find("sql") != nullptr;
  Table rows = has_rows ? select_rows(entry, subject.catalog) : one_row("", {{source_row, 1}});
  const Sentence text(entry.require("text"), rows, subject);
  if (kind != "headline") {
    for (size_t row = 0; row < std::min(rows.rows(), most_notes); ++row) shown.note(kind, text.fill(row));
    return;
  }
  Names columns = entry.find("columns") != nullptr ? entry.require("columns").texts() : rows.column_names();
  std::erase_if(columns,
                [&](const std::string& name) { return name == source_row || rows.find(name) == nullptr; });
  Rows first = all_rows(rows);
  first.resize(std::min(first.size(), most_headline_rows));
  if (first.empty()) return;
  const size_t left = rows.rows() - first.size();
  shown.note(kind, text.fill(0) + "\n" + format_aligned(take_rows(take_columns(rows, columns), first)) +
                       (left > 0 ? fmt::format("  and {} more rows\n", left) : ""));
}

/// Calls `add` for each entry through `attempt`. A section's own entries come before the defaults.
void add_entries(const Subject& subject, Presentation& shown,
                 const std::function<void(const Setting&, const std::function<void()>&)>& attempt) {
  const Setting defaults = default_presentation(subject);
  for (const auto& [section, add] :
       {std::pair{"findings", &add_findings}, {"figures", &add_figure}, {"notes", &add_note}}) {
    for (const Setting* source : {&subject.recipe, &defaults}) {
      for (const auto& entry : source->section(section).list())
        attempt(entry, [&] { entry.blame([&] { add(entry, subject, shown); }); });
    }
  }
}

}  // namespace

Presentation present(const Subject& subject, const Names& warnings) {
  Presentation shown;
  if (subject.is_simulated) shown.note("stamp", "SIMULATED answers, from no language model");
  for (const auto& warning : warnings) shown.note("warning", warning + ".");
  describe_calls(subject, shown);
  add_entries(subject, shown, [&](const Setting& /*entry*/, const std::function<void()>& add) {
    try {
      add();
    } catch (const UnknownName&) {  // NOLINT(bugprone-empty-catch): the name was checked, so its table was
                                    // not made.
    } catch (const Error& error) {
      shown.note("warning", fmt::format("{}.", error.what()));
    }
  });
  return shown;
}

void check_presentation(const Subject& subject) {
  Presentation unused;
  add_entries(subject, unused, [](const Setting& entry, const std::function<void()>& add) {
    try {
      add();
    } catch (const UnknownName&) {
      if (!entry.flag("optional")) throw;
    }
  });
}

std::string fill_facts(const Setting& text, const std::map<std::string, std::string>& facts) {
  Setting recipe;
  for (const auto& [name, value] : facts) recipe.make("facts").set(name, value);
  const Setting job;
  const Catalog catalog;
  const Table no_columns;
  return Sentence(text, no_columns, {job, recipe, catalog}).fill(0);
}

}  // namespace biasgrid
