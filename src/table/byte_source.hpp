#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <functional>
#include <string>

namespace biasgrid {

/// Gives a file's next bytes, and none at its end.
using ByteSource = std::function<std::string()>;

/// The content of a plain or gzip file, of the one file in a zip archive, of the samples in a log of Inspect,
/// or of a workbook as CSV.
ByteSource open_bytes(const std::filesystem::path& path);

}  // namespace biasgrid
