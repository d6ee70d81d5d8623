#pragma once

#include "table/record_reader.hpp"

// The readers behind `RecordReader::open`.
namespace biasgrid {

std::unique_ptr<RecordReader> open_csv(const std::filesystem::path& path);
std::unique_ptr<RecordReader> open_json(const std::filesystem::path& path);

/// The value at a dotted path in a JSON text, as a field. Nothing if the text is not JSON or lacks the path.
std::optional<std::string> json_member(const std::string& text, const std::string& path);

}  // namespace biasgrid
