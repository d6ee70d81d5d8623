#include "base/installation.hpp"

#include "base/error.hpp"

namespace biasgrid {

std::string program_version() { return BIASGRID_VERSION; }

std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::filesystem::path jobs_folder() {
  const auto folder = program_folder().parent_path() / "share/biasgrid/jobs";
  if (!is_directory(folder)) fail("the shipped jobs are missing from {}", folder.string());
  return canonical(folder);
}

}  // namespace biasgrid
