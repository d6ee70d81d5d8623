#pragma once

#include "table/record_reader.hpp"

// The readers behind `RecordReader::open`.
namespace biasgrid {

std::unique_ptr<RecordReader> open_csv(const std::filesystem::path& path);
std::unique_ptr<RecordReader> open_json(const std::filesystem::path& path);

}  // namespace biasgrid
