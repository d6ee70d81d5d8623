#pragma once

#include <filesystem>
#include <string>
#include "table/byte_source.hpp"
#include "table/decoder.hpp"

namespace biasgrid {

/// A user's text file as UTF-8 lines, whatever its packing, encoding, byte-order mark and line ends (LF,
/// CRLF, CR).
class LineReader {
 public:
  static constexpr size_t longest_line = size_t{256} << 20;

  explicit LineReader(const std::filesystem::path& path);
  /// False at the end of the file.
  bool next(std::string& line);
  /// Of the last line read, from 1.
  [[nodiscard]] size_t line_number() const { return line_number_; }

 private:
  bool refill();

  std::string path_;
  ByteSource source_;
  Decoder decode_;
  std::string buffer_;
  size_t position_ = 0;
  size_t line_number_ = 0;
};

/// The whole file through `LineReader`, each line ending in LF.
std::string read_text(const std::filesystem::path& path);

}  // namespace biasgrid
