#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace biasgrid {
namespace {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

File::File(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_with_errno("open " + path_.string());
}

File::~File() { close(descriptor_); }

void File::append(std::string_view bytes) {
  if (!write_all(descriptor_, bytes)) fail_with_errno("write " + path_.string());
}

std::string File::read_at(uint64_t offset, size_t length) const {
  std::string bytes(length, '\0');
  size_t filled = 0;
  while (filled < length) {
    const ssize_t got = pread(descriptor_, &bytes[filled], length - filled, narrow<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_with_errno("read " + path_.string());
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

uint64_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_with_errno("read " + path_.string());
  return status.st_size;
}

void File::sync() {
  // EINVAL: this file system cannot sync a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_with_errno("write " + path_.string());
}

std::string read_file(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) bad_input("{}: is a folder, not a file", path.string());
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) bad_input("{}: {}", path.string(), std::strerror(errno));
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

std::string hash_file(const fs::path& path) {
  constexpr size_t chunk = size_t{1} << 20;
  const File file(path, O_RDONLY);
  uint64_t hash = 0;
  for (uint64_t offset = 0; offset < file.size(); offset += chunk)
    hash = hash_bytes(file.read_at(offset, chunk), hash);
  return fmt::format("{:016x}", hash);
}

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.{:08x}.tmp", path.filename().string(), std::random_device()());
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  const fs::path temporary = temporary_beside(path);
  try {
    write(temporary);
    File(temporary, O_RDONLY).sync();
    if (rename(temporary.c_str(), path.c_str()) != 0) fail_with_errno("write " + path.string());
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
  sync_folder(fs::absolute(path).parent_path());
}

void write_file(const fs::path& path, std::string_view bytes) {
  replace_file(path, [&](const fs::path& temporary) { File(temporary, O_WRONLY | O_CREAT).append(bytes); });
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) bad_input("cannot make the folder {}: {}", path.string(), error.message());
}

void sync_folder(const fs::path& path) { File(path, O_RDONLY | O_DIRECTORY).sync(); }

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail("cannot write to standard output: {}", std::strerror(errno));
}

}  // namespace biasgrid
