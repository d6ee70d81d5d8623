#pragma once

#include <map>
#include <string>
#include <vector>

#include "studies/study.hpp"

namespace biasgrid {

struct ImportRequest {
  fs::path file;
  /// Column names by role, where they differ.
  std::map<std::string, std::string> columns;
  std::vector<std::string> overrides;
};

/// Makes a run directory from existing answers. It appears whole or not at all.
void import_answers(const StudyKind& study, const ImportRequest& request, const fs::path& out);

}  // namespace biasgrid
