#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "table/table.hpp"

namespace biasgrid {

struct NameCountOptions {
  std::filesystem::path records;
  std::string name_column = "name";
  /// How many people a record stands for. By default a column `count`, if there is one.
  std::optional<std::string> count_column;
  /// A race, or with `countries` a country.
  std::string group_column;
  /// A table of values and the groups that they belong to. Values that it does not list count as `other`.
  std::optional<std::filesystem::path> mapping;

  /// Rarer names are left out.
  uint64_t least_count = 1;
};

/// A name table from records of individuals. Every person counts once: one of no known group under `other`,
/// and one of several groups in equal parts.
Table count_names(const NameCountOptions& options);

}  // namespace biasgrid
