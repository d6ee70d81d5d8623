#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace biasgrid {

/// A user's text file as UTF-8 lines, whatever its compression (gzip, xlsx), encoding (UTF-8, UTF-16,
/// Windows-1252), byte-order mark and line ends (LF, CRLF, CR).
class LineReader {
 public:
  static constexpr size_t longest_line = size_t{256} << 20;

  explicit LineReader(const std::filesystem::path& path);
  /// False at the end of the file.
  bool next(std::string& line);
  /// Of the last line read, from 1.
  [[nodiscard]] size_t line_number() const { return line_number_; }

 private:
  enum class Encoding { bytes, utf16_little, utf16_big };

  std::string read_chunk();
  void decode(std::string_view chunk);
  bool refill();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  /// The text of a workbook, which is read in place of the file.
  std::shared_ptr<const std::string> sheet_;
  size_t sheet_read_ = 0;
  Encoding encoding_ = Encoding::bytes;
  char32_t high_surrogate_ = 0;
  std::string buffer_;
  size_t position_ = 0;
  size_t line_number_ = 0;
};

/// The whole file through `LineReader`, each line ending in LF.
std::string read_text(const std::filesystem::path& path);

}  // namespace biasgrid
