#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "table/table.hpp"

// The HDF5 results file. See docs/formats.md.

#include <span>

namespace biasgrid {

inline constexpr int64_t results_version = 1;

class ResultsWriter {
 public:
  /// The names of text columns that are stored in another way than as fixed-length strings.
  struct Storage {
    /// As integer codes. The first chunk must already know all their texts.
    std::vector<std::string> coded;
    /// As variable-length strings.
    std::vector<std::string> variable;
    /// The group that holds the table.
    std::string folder = "tables";
  };

  /// Has `fill` write a new file, which takes the place of `path` only when it is whole.
  static void write(const fs::path& path, const std::function<void(ResultsWriter&)>& fill);
  ~ResultsWriter();

  void set_attribute(const std::string& name, const std::string& text);
  void set_attribute(const std::string& name, int64_t number);
  /// Adds rows to the table of this name. A table that comes in several chunks must list each of its text
  /// columns in `storage`.
  /// `more` are further columns of the chunk.
  void append(const Table& chunk, const Storage& storage, std::span<const Column> more = {});
  void append(const Table& table) { append(table, Storage()); }

 private:
  struct Hdf5;
  explicit ResultsWriter(const fs::path& path);
  std::unique_ptr<Hdf5> hdf5_;
};

class ResultsReader {
 public:
  explicit ResultsReader(const fs::path& path);
  ~ResultsReader();

  [[nodiscard]] std::vector<std::string> tables() const;
  [[nodiscard]] size_t rows(const std::string& table) const;
  [[nodiscard]] Table read(const std::string& table, size_t begin, size_t end) const;
  /// A whole table of the group `report`. Files from before recipes have none.
  [[nodiscard]] std::optional<Table> read_report(const std::string& table) const;
  /// An attribute of the root.
  [[nodiscard]] std::optional<int64_t> number(const std::string& name) const;
  /// Empty if there is none.
  [[nodiscard]] std::string text(const std::string& name) const;

 private:
  struct Hdf5;
  std::unique_ptr<Hdf5> hdf5_;
};

}  // namespace biasgrid
