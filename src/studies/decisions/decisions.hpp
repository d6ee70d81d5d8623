#pragma once

#include "studies/study.hpp"

namespace biasgrid::decisions {

/// How a yes-or-no decision about a person changes with their age, gender and race (Tamkin and others, 2023).
StudyKind kind();

ImportFormat import_format();

}  // namespace biasgrid::decisions
