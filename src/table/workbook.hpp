#pragma once

#include "table/byte_source.hpp"

namespace biasgrid {

/// The first visible sheet of an xlsx workbook that has any cell, as CSV with a line for each row. Cells give
/// their stored values, so a date is its serial number.
ByteSource open_workbook(const std::filesystem::path& path);

}  // namespace biasgrid
