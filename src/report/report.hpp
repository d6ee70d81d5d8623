#pragma once

#include "base/files.hpp"
#include "store/presentation.hpp"

namespace biasgrid::report {

/// Writes FOLDER/report.html, and each of its figures as SVG and CSV in FOLDER/figures, from what a results
/// file holds. All of it is plain text, which only the page and the pictures escape.
fs::path write_report(const ResultsReader& results, const Presentation& shown, const fs::path& folder);

}  // namespace biasgrid::report
