#pragma once

#include <functional>
#include <optional>
#include <string>

#include <filesystem>
#include <map>
#include "table/catalog.hpp"
#include "table/output.hpp"

namespace biasgrid {

struct ExportRequest {
  /// A run directory or a results file.
  std::filesystem::path source;
  /// Empty for the list of tables.
  std::string table;
  TextFormat format = TextFormat::spreadsheet_csv;
  /// Of `answers`.
  std::optional<std::string> step;
  bool provenance = false;
  /// A row must have one of the values for each of these columns.
  std::map<std::string, Names> where;
  uint64_t limit = UINT64_MAX;
};

/// Hands over the text in parts, so that memory stays bounded. `answers` and `cells` come from the journal,
/// so they need no reduction.
void export_table(const ExportRequest& request, const std::function<void(std::string_view)>& write);

}  // namespace biasgrid
