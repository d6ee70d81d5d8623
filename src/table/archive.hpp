#pragma once

#include <memory>
#include <vector>

#include <memory>
#include <string>
#include <vector>

#include "table/byte_source.hpp"

struct zip;  // NOLINT(readability-identifier-naming): libzip's name.

namespace biasgrid {

inline constexpr size_t chunk_bytes = size_t{1} << 18;

/// A zip file. Copies share it.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& path);
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] ByteSource open(const std::string& name) const;

 private:
  std::string path_;
  std::shared_ptr<zip> zip_;
};

}  // namespace biasgrid
