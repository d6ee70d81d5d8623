#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace biasgrid {

/// Streams the records of a user's table: CSV (commas, semicolons, tabs or bars), JSON Lines or a JSON
/// array. Fields are trimmed, and empty rows are skipped. docs/jobs.md lists what is accepted.
class RecordReader {
 public:
  static std::unique_ptr<RecordReader> open(const std::filesystem::path& path);
  virtual ~RecordReader() = default;

  /// One field for each of `columns()`. False at the end.
  bool next(std::vector<std::string>& fields);
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// By its exact name, or else ignoring letter case, and spaces against underscores.
  [[nodiscard]] std::optional<size_t> find_column(std::string_view name) const;
  /// The same, or a new column for a path such as a.b.0.c into a column that holds JSON.
  [[nodiscard]] size_t require_column(std::string_view name);
  /// A field as a number, with this file's decimal mark. Throws for 1.200 between semicolons, unless the
  /// file's other
  /// numbers show what the point is.
  [[nodiscard]] std::optional<double> number(std::string_view field) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Where the last record began.
  [[nodiscard]] size_t line() const { return line_; }
  /// "file:line", to begin a message.
  [[nodiscard]] std::string where() const;

 protected:
  /// The fields that the file itself has.
  virtual bool read(std::vector<std::string>& fields) = 0;

  std::string path_;
  std::vector<std::string> columns_;
  size_t line_ = 0;
  char delimiter_ = ',';

 private:
  struct Path {
    size_t column = 0;
    std::string inside;
    bool was_found = false;
  };
  /// Of the last columns.
  std::vector<Path> paths_;
  [[nodiscard]] bool point_marks_thousands(std::string_view field) const;
  /// What the numbers of one column show.
  struct Marks {
    bool has_decimal_comma = false;
    bool has_decimal_point = false;
    bool has_whole = false;
  };
  /// By column, once a number has needed them.
  mutable std::vector<Marks> marks_;
  /// The last record, between semicolons.
  std::vector<std::string> last_;
};

/// The form in which column names are compared.
std::string loose_name(std::string_view name);
/// The position of `name`: exactly, or else by `loose_name` if that is unambiguous.
std::optional<size_t> find_loosely(const std::vector<std::string>& names, std::string_view name);
/// A number, or 1 or 0 for true or false in any letter case.
std::optional<double> parse_table_number(std::string_view field);

/// Empty, or how R, pandas, SQL or a spreadsheet writes a missing number.
bool is_missing_number(std::string_view field);

/// The text, or nothing if it is how R or pandas writes a missing one. Case counts, since Nan is a name.
std::string_view unless_missing(std::string_view field);

}  // namespace biasgrid
