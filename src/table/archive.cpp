#include "table/archive.hpp"

#include <zip.h>

#include "base/error.hpp"
#include "base/unicode.hpp"

namespace biasgrid {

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
  zip_file_t* opened = zip_fopen(zip_.get(), name.c_str(), 0);
  if (opened == nullptr)
    bad_input("{}: cannot read {} in it: {}", path_, excerpt(name), zip_strerror(zip_.get()));
  // The archive must outlive its open files.
  const std::shared_ptr<zip_file_t> file(opened, [keep = zip_](zip_file_t* own) { zip_fclose(own); });
  return [file, path = path_, name] {
    std::string chunk(chunk_bytes, '\0');
    const zip_int64_t length = zip_fread(file.get(), chunk.data(), chunk.size());
    if (length < 0) bad_input("{}: is damaged in {}", path, excerpt(name));
    chunk.resize(length);
    return chunk;
  };
}

}  // namespace biasgrid
