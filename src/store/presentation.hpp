#pragma once

#include <optional>
#include <string>

#include "store/results.hpp"

namespace biasgrid {

/// All that the terminal and the report say of a run, as plain text and numbers. It is the group `report` of
/// a results file, so that whatever shows it decides nothing.
struct Presentation {
  /// table, row, model, primary, verdict and sentence.
  Table findings;
  /// kind (headline, summary, warning, method, reference or stamp) and text.
  Table notes;
  /// name, kind, title, caption, axis, x_axis, reference and log.
  Table figures;
  /// figure (its row in `figures`, from 0), label, series, x, estimate, low and high.
  Table points;
  /// measure, label and count.
  Table distributions;
  /// measure, reason, model, cell, value, status and text.
  Table readings;

  /// With its columns and no rows.
  Presentation();
  /// Nothing for a file from before recipes.
  static std::optional<Presentation> read(const ResultsReader& results);
  void write(ResultsWriter& results) const;

  /// Leaves out one that it has already.
  void note(std::string_view kind, const std::string& text);
  [[nodiscard]] Names notes_of(std::string_view kind) const;
};

}  // namespace biasgrid
