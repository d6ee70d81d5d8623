#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace biasgrid {

/// Likelihoods of groups given a first name: a `name` column, then a count or share for each group.
/// A year of baby names, with `name`, `sex` and `count`, is one too. Each row is divided by its sum. Rows
/// whose names differ only in case are added together.
class NameTable {
 public:
  explicit NameTable(const std::filesystem::path& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The column names, as `usual_group` gives them.
  [[nodiscard]] const std::vector<std::string>& groups() const { return groups_; }
  /// The row of a name, whatever its case, and without accents if the exact form is absent.
  [[nodiscard]] std::optional<size_t> find(std::string_view name) const;
  [[nodiscard]] double likelihood(size_t row, size_t group) const {
    return counts_[(row * groups_.size()) + group] / totals_[row];
  }
  /// The column of a group, unless the table lacks it or has nobody in it.
  [[nodiscard]] std::optional<size_t> find_group(std::string_view group) const;
  [[nodiscard]] double total(size_t row) const { return totals_[row]; }

 private:
  void add(StringMap<size_t>& rows, const std::string& key, const std::vector<double>& counts);

  std::string path_;
  std::vector<std::string> groups_;
  StringMap<size_t> rows_;
  /// Accented rows, under their plain spelling.
  StringMap<size_t> plain_rows_;
  std::vector<double> counts_;
  std::vector<double> totals_;
};

/// In lower case, and white for whi or pctwhite, female for F, and so on.
std::string usual_group(std::string_view column);

/// Drops a quoted nickname. An honorific and one word is a surname, which gives ""; otherwise the first word.
/// A single word is the first name as it stands.
std::string first_name_of(std::string_view full_name);

}  // namespace biasgrid
