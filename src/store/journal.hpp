#pragma once

#include <memory>
#include <span>
#include <vector>

#include "store/block.hpp"

namespace biasgrid {

/// Each rank of each attempt has a file of its own, so no two processes ever append to one.
struct JournalFile {
  uint32_t attempt = 0;
  uint32_t rank = 0;
  auto operator<=>(const JournalFile&) const = default;
};

/// Where one answer is.
struct Location {
  JournalFile file;
  uint64_t offset = 0;
  uint64_t record = 0;
  auto operator<=>(const Location&) const = default;
};

/// The `journal` folder of a run.
class Journal {
 public:
  explicit Journal(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path path_of(JournalFile file) const;
  /// In the order in which their records take precedence.
  [[nodiscard]] std::vector<JournalFile> files() const;
  /// The size of all its files.
  [[nodiscard]] int64_t bytes() const;
  /// Claims the next attempt number by making its first file.
  [[nodiscard]] uint32_t start_attempt() const;
  /// In the order asked for. Each block is read once.
  [[nodiscard]] std::vector<Answer> read(std::span<const Location> locations) const;

 private:
  fs::path folder_;
};

/// Appends blocks to one file, which is opened at the first.
class JournalWriter {
 public:
  JournalWriter(Journal journal, JournalFile file) : journal_(std::move(journal)), id_(file) {}

  /// Once this returns, the block survives the death of the process.
  void append(std::string_view block);
  /// Once this returns, all blocks survive the death of the machine.
  void sync();

 private:
  Journal journal_;
  JournalFile id_;
  std::unique_ptr<File> file_;
};

}  // namespace biasgrid
