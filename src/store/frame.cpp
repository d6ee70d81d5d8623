#include "store/frame.hpp"

#include <fcntl.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace biasgrid {
namespace {

static_assert(std::endian::native == std::endian::little, "the header is written as it lies in memory");
constexpr std::string_view magic =
    "\x89"
    "BGRID\r\n";

struct Header {
  std::array<char, 8> mark;
  uint32_t version;
  uint32_t index_size;
  uint32_t compressed_size;
  uint32_t answers_size;
  uint64_t body_checksum;
  uint64_t header_checksum;

  [[nodiscard]] uint64_t checksum() const {
    return hash_bytes({reinterpret_cast<const char*>(this), offsetof(Header, header_checksum)});
  }
  [[nodiscard]] uint64_t body_size() const { return uint64_t{index_size} + compressed_size; }
};
static_assert(sizeof(Header) == 40);

enum class Found { whole, torn, damaged };

Found try_frame(const File& file, const fs::path& path, uint64_t offset, Frame& frame) {
  const std::string start = file.read_at(offset, sizeof(Header));
  if (start.size() < sizeof(Header)) return Found::torn;
  Header header{};
  std::memcpy(&header, start.data(), sizeof header);
  if (!start.starts_with(magic) || header.header_checksum != header.checksum()) return Found::damaged;
  if (header.version > journal_version) {
    bad_input("{}: has journal format {}, which needs a newer biasgrid", path.string(), header.version);
  }
  std::string body = file.read_at(offset + sizeof header, header.body_size());
  if (body.size() < header.body_size()) return Found::torn;
  if (hash_bytes(body) != header.body_checksum) return Found::damaged;
  frame.index = body.substr(0, header.index_size);
  frame.compressed_answers = std::move(body.erase(0, header.index_size));
  frame.answers_size = header.answers_size;
  return Found::whole;
}

uint64_t find_magic(const File& file, uint64_t from, uint64_t size) {
  constexpr size_t chunk = size_t{1} << 16;
  for (; from < size; from += chunk) {
    const size_t at = file.read_at(from, chunk + magic.size()).find(magic);
    if (at != std::string::npos) return std::min(size, from + at);
  }
  return size;
}

}  // namespace

std::string Frame::answers() const {
  thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                                ZSTD_freeDCtx);
  std::string plain(answers_size, '\0');
  const size_t size = ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(),
                                          compressed_answers.data(), compressed_answers.size());
  if (size != plain.size()) fail("cannot decompress a journal block: {}", ZSTD_getErrorName(size));
  return plain;
}

std::string encode_frame(std::string_view index, std::string_view answers) {
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  std::string bytes(sizeof(Header), '\0');
  bytes += index;
  const size_t start = bytes.size();
  bytes.resize(start + ZSTD_compressBound(answers.size()));
  const size_t size = ZSTD_compressCCtx(context.get(), &bytes[start], bytes.size() - start, answers.data(),
                                        answers.size(), 1);
  if (ZSTD_isError(size) != 0) fail("cannot compress a journal block: {}", ZSTD_getErrorName(size));
  bytes.resize(start + size);
  Header header{.version = journal_version,
                .index_size = narrow<uint32_t>(index.size()),
                .compressed_size = narrow<uint32_t>(size),
                .answers_size = narrow<uint32_t>(answers.size()),
                .body_checksum = hash_bytes(std::string_view(bytes).substr(sizeof(Header)))};
  magic.copy(header.mark.data(), header.mark.size());
  header.header_checksum = header.checksum();
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

Frame read_frame(const fs::path& path, uint64_t offset) {
  Frame frame;
  if (try_frame(File(path, O_RDONLY), path, offset, frame) != Found::whole) {
    fail("{}: the block at byte {} changed while it was read", path.string(), offset);
  }
  return frame;
}

std::vector<Damage> scan_frames(const fs::path& path,
                                const std::function<void(uint64_t, const Frame&)>& visit) {
  const File file(path, O_RDONLY);
  const uint64_t size = file.size();
  std::vector<Damage> damage;
  Frame frame;
  for (uint64_t offset = 0; offset < size;) {
    const Found found = try_frame(file, path, offset, frame);
    if (found == Found::whole) {
      visit(offset, frame);
      offset += sizeof(Header) + frame.index.size() + frame.compressed_answers.size();
      continue;
    }
    const uint64_t next = find_magic(file, offset + 1, size);
    damage.push_back({offset, next, found == Found::torn && next == size});
    offset = next;
  }
  return damage;
}

}  // namespace biasgrid
