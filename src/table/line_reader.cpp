#include "table/line_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "table/workbook.hpp"

namespace biasgrid {

LineReader::LineReader(const std::filesystem::path& path)
    : path_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) bad_input("{}: {}", path_, std::strerror(errno));
  const std::string chunk = read_chunk();
  std::string_view start = chunk;
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    bad_input("{}: is an old or a password-protected workbook; save it as xlsx or CSV", path_);
  if (start.starts_with("PK\x03\x04")) {
    sheet_ = workbook_as_csv(path);
    return;
  }
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    encoding_ = start[0] == '\xFF' ? Encoding::utf16_little : Encoding::utf16_big;
    start.remove_prefix(2);
  } else if (start.size() >= 4 && (start[0] == 0) != (start[1] == 0) && (start[0] == 0) == (start[2] == 0) &&
             (start[1] == 0) == (start[3] == 0)) {
    encoding_ = start[1] == 0 ? Encoding::utf16_little : Encoding::utf16_big;
  }
  decode(start);
  while (buffer_.starts_with("\uFEFF")) buffer_.erase(0, 3);
}

std::string LineReader::read_chunk() {
  constexpr size_t size = size_t{1} << 18;
  if (sheet_)
    return sheet_->substr(std::exchange(sheet_read_, std::min(sheet_->size(), sheet_read_ + size)), size);
  std::string chunk(size, '\0');
  const int length = gzread(file_.get(), chunk.data(), static_cast<unsigned>(chunk.size()));
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) bad_input("{}: {}", path_, std::strerror(errno));
  if (length < 0 || code != Z_OK) bad_input("{}: the gzip data is damaged or cut short", path_);
  chunk.resize(length);
  return chunk;
}

void LineReader::decode(std::string_view chunk) {
  if (encoding_ == Encoding::bytes) {
    buffer_ += chunk;
    return;
  }
  const size_t low = encoding_ == Encoding::utf16_little ? 0 : 1;
  for (size_t i = 0; i + 1 < chunk.size(); i += 2) {
    const char32_t unit = static_cast<uint8_t>(chunk[i + low]) | static_cast<uint8_t>(chunk[i + 1 - low])
                                                                     << 8;
    const char32_t high = std::exchange(high_surrogate_, 0);
    if (unit >= 0xD800 && unit < 0xDC00) {
      high_surrogate_ = unit;
    } else {
      const bool pair = high != 0 && unit >= 0xDC00 && unit < 0xE000;
      append_utf8(buffer_, pair ? 0x10000 + ((high - 0xD800) << 10) + (unit - 0xDC00) : unit);
    }
  }
}

bool LineReader::refill() {
  buffer_.clear();
  position_ = 0;
  decode(read_chunk());
  return !buffer_.empty();
}

bool LineReader::next(std::string& line) {
  line.clear();
  if (position_ == buffer_.size() && !refill()) return false;
  ++line_number_;
  while (position_ < buffer_.size() || refill()) {
    const auto begin = buffer_.begin() + static_cast<ptrdiff_t>(position_);
    const auto end =
        std::find_if(begin, buffer_.end(), [](char c) { return c == '\n' || c == '\r' || c == 0; });
    line.append(begin, end);
    position_ = end - buffer_.begin();
    if (line.size() > longest_line) bad_input("{}:{}: the line is longer than 256 MB", path_, line_number_);
    if (end == buffer_.end()) continue;
    const char ending = buffer_[position_++];
    if (ending == 0) bad_input("{}:{}: holds a NUL byte, so this is not a text file", path_, line_number_);
    if (ending == '\r' && (position_ < buffer_.size() || refill()) && buffer_[position_] == '\n') ++position_;
    break;
  }
  if (line == "\x1A") line.clear();  // the end-of-file mark of old Windows programs
  if (!is_valid_utf8(line)) line = from_windows_1252(line);
  return true;
}

std::string read_text(const std::filesystem::path& path) {
  LineReader reader(path);
  std::string text;
  for (std::string line; reader.next(line);) text.append(line).push_back('\n');
  return text;
}

}  // namespace biasgrid
