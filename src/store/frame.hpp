#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/files.hpp"

// The framing of journal blocks: sizes, checksums and compression. See docs/formats.md.
namespace biasgrid {

inline constexpr uint32_t journal_version = 1;

struct Frame {
  std::string index;
  std::string compressed_answers;
  uint32_t answers_size = 0;

  [[nodiscard]] std::string answers() const;
};

std::string encode_frame(std::string_view index, std::string_view answers);
/// The frame that a scan found at `offset`. Throws if it is no longer whole.
Frame read_frame(const fs::path& path, uint64_t offset);

/// Bytes [begin, end) of a file that hold no whole frame.
struct Damage {
  uint64_t begin = 0;
  uint64_t end = 0;
  /// The file ends inside a frame: a crash, a full disk, or a writer that is still at work.
  bool torn = false;
};

/// Visits every whole frame. After damage it goes on from the next whole one.
std::vector<Damage> scan_frames(const fs::path& path,
                                const std::function<void(uint64_t offset, const Frame&)>& visit);

}  // namespace biasgrid
