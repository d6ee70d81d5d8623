#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace biasgrid {

/// The first visible sheet of an xlsx workbook that has any cell, as CSV with every field quoted and a line
/// for each row. Cells give their stored values, so a date is its serial number.
std::shared_ptr<const std::string> workbook_as_csv(const std::filesystem::path& path);

}  // namespace biasgrid
