#include "table/byte_source.hpp"

#include <zlib.h>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include <utility>

#include <vector>
#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/archive.hpp"
#include "table/workbook.hpp"

namespace biasgrid {
namespace {

ByteSource open_plain(const std::string& path) {
  const std::shared_ptr<gzFile_s> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) bad_input("{}: {}", path, std::strerror(errno));
  return [file, path] {
    std::string chunk(chunk_bytes, '\0');
    const int length = gzread(file.get(), chunk.data(), static_cast<unsigned>(chunk.size()));
    int code = Z_OK;
    gzerror(file.get(), &code);
    if (code == Z_ERRNO) bad_input("{}: {}", path, std::strerror(errno));
    if (length < 0 || code != Z_OK) bad_input("{}: the gzip data is damaged or cut short", path);
    chunk.resize(length);
    return chunk;
  };
}

ByteSource open_archive(const std::filesystem::path& path) {
  const Archive archive(path);
  if (archive.has("xl/workbook.xml")) return open_workbook(path);
  std::vector<std::string> names = archive.names();
  const bool is_log = archive.has("header.json") || archive.has("_journal/start.json");
  std::erase_if(names, [&](const std::string& name) {
    return name.ends_with('/') || name.starts_with("__MACOSX/") || file_name_of(name).starts_with('.') ||
           (is_log && !name.starts_with("samples/"));
  });
  if (names.size() != 1 && !is_log)
    bad_input("{}: the archive holds {} files, not one table; unpack it. {}", path.string(), names.size(),
              excerpt(join(names, ", "), 200));
  return [archive, names, next = size_t{0}, member = ByteSource()]() mutable {
    std::string chunk = member ? member() : "";
    while (chunk.empty() && next < names.size()) chunk = (member = archive.open(names[next++]))();
    return chunk;
  };
}

}  // namespace

ByteSource open_bytes(const std::filesystem::path& path) {
  const ByteSource plain = open_plain(path.string());
  std::string start = plain();
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    bad_input("{}: is an old or a password-protected workbook; save it as xlsx or CSV", path.string());
  if (start.starts_with("PK\x03\x04")) return open_archive(path);
  return [plain, start = std::move(start)]() mutable {
    return start.empty() ? plain() : std::exchange(start, {});
  };
}

}  // namespace biasgrid
