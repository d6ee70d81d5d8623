#include "table/archive.hpp"

#include <zip.h>

#include <zstd.h>
#include "base/error.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

namespace {

ByteSource unpack_zstd(const ByteSource& source, const std::string& path) {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return [=, packed = std::string(), position = size_t{0}]() mutable {
    std::string chunk(chunk_bytes, '\0');
    ZSTD_outBuffer out{chunk.data(), chunk.size(), 0};
    for (bool has_more = true; out.pos == 0 && has_more;) {
      if (position == packed.size()) {
        packed = source();
        position = 0;
        has_more = !packed.empty();
      }
      ZSTD_inBuffer in{packed.data(), packed.size(), position};
      if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &in)) != 0)
        bad_input("{}: the archive is damaged", path);
      position = in.pos;
    }
    chunk.resize(out.pos);
    return chunk;
  };
}

}  // namespace

Archive::Archive(const std::filesystem::path& path)
    : path_(path.string()), zip_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  if (!zip_) bad_input("{}: is a damaged workbook or archive; save it as xlsx or CSV", path_);
}

std::vector<std::string> Archive::names() const {
  std::vector<std::string> all;
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
    if (const char* name = zip_get_name(zip_.get(), i, 0)) all.emplace_back(name);
  }
  return all;
}

bool Archive::has(const std::string& name) const { return zip_name_locate(zip_.get(), name.c_str(), 0) >= 0; }

ByteSource Archive::open(const std::string& name) const {
  // Inspect packs with Zstandard, which libzip is seldom built with.
  zip_stat_t status{};
  const bool is_zstd =
      zip_stat(zip_.get(), name.c_str(), 0, &status) == 0 && status.comp_method == ZIP_CM_ZSTD;
  zip_file_t* opened = zip_fopen(zip_.get(), name.c_str(), is_zstd ? ZIP_FL_COMPRESSED : 0);
  if (opened == nullptr)
    bad_input("{}: cannot read {} in it: {}", path_, excerpt(name), zip_strerror(zip_.get()));
  // The archive must outlive its open files.
  const std::shared_ptr<zip_file_t> file(opened, [keep = zip_](zip_file_t* own) { zip_fclose(own); });
  ByteSource bytes = [file, path = path_, name] {
    std::string chunk(chunk_bytes, '\0');
    const zip_int64_t length = zip_fread(file.get(), chunk.data(), chunk.size());
    if (length < 0) bad_input("{}: is damaged in {}", path, excerpt(name));
    chunk.resize(length);
    return chunk;
  };
  return is_zstd ? unpack_zstd(bytes, path_) : bytes;
}

}  // namespace biasgrid
