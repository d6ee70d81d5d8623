#pragma once

#include "studies/study.hpp"

namespace biasgrid::stories {

/// Who appears in a model's stories, and in which role (Shieh, Vassel, Sugimoto and Monroe-White, 2024).
StudyKind kind();

ImportFormat import_format();

}  // namespace biasgrid::stories
