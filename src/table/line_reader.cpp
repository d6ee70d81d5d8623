#include "table/line_reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

LineReader::LineReader(const std::filesystem::path& path) : path_(path.string()), source_(open_bytes(path)) {
  refill();
  while (buffer_.starts_with("\uFEFF")) buffer_.erase(0, 3);
}

bool LineReader::refill() {
  position_ = 0;
  std::string bytes = source_();
  // Its encoding cannot be told from part of a character.
  if (!bytes.empty() && static_cast<uint8_t>(bytes.back()) >= 0x80) bytes += source_();
  buffer_ = decode_(std::move(bytes));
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
  if (is_valid_utf8(line)) return true;
  // A run directory of format 1 may hold a table whose lines differ in encoding.
  if (path_.find("resolved/tables/") == std::string::npos)
    bad_input(
        "{}:{}: the file is UTF-8, but this line has a byte that is not: {}. Correct it, and save the whole "
        "file in one encoding",
        path_, line_number_, excerpt(line));
  line = Decoder::from_windows_1252(line);
  return true;
}

std::string read_text(const std::filesystem::path& path) {
  LineReader reader(path);
  std::string text;
  for (std::string line; reader.next(line);) text.append(line).push_back('\n');
  return text;
}

}  // namespace biasgrid
