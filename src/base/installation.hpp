#pragma once

#include <filesystem>
#include <string>

namespace biasgrid {

std::string program_version();
std::filesystem::path program_folder();
/// The shipped jobs and their tables: share/biasgrid/jobs, beside the program's folder.
std::filesystem::path jobs_folder();

}  // namespace biasgrid
