#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace biasgrid {

namespace fs = std::filesystem;

/// An open file. Every method throws with the path and the cause.
class File {
 public:
  /// `flags` are open(2)'s.
  File(fs::path path, int flags);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  void append(std::string_view bytes);
  /// Shorter than `length` only at the end of the file.
  [[nodiscard]] std::string read_at(uint64_t offset, size_t length) const;
  [[nodiscard]] uint64_t size() const;
  void sync();
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  fs::path path_;
  int descriptor_;
};

/// The bytes of a user's file. A missing or unreadable one is bad input.
std::string read_file(const fs::path& path);
/// A hash of a file of any size.
std::string hash_file(const fs::path& path);
/// A name beside `path` that no other process uses.
fs::path temporary_beside(const fs::path& path);
/// Has `write` make a temporary file, then syncs and renames it: `path` is whole, old or new, after any
/// crash.
void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write);
void write_file(const fs::path& path, std::string_view bytes);
/// Makes a folder that the user named, with its parents.
void make_folder(const fs::path& path);
void sync_folder(const fs::path& path);
/// Writes to standard output, and throws if that fails.
void print(std::string_view text);

}  // namespace biasgrid
