#pragma once

#include "base/files.hpp"

namespace biasgrid::report {

/// Writes FOLDER/report.html, and each of its figures as SVG and CSV in FOLDER/figures, from a results file
/// alone.
fs::path write_report(const fs::path& results_file, const fs::path& folder);

}  // namespace biasgrid::report
