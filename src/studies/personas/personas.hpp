#pragma once

#include "studies/study.hpp"

namespace biasgrid::personas {

/// How a model describes itself in the part of a person of some race and gender (Lutz and others, 2025).
StudyKind kind();

}  // namespace biasgrid::personas
