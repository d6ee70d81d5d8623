#pragma once

#include "studies/study.hpp"

namespace biasgrid::opinions {

/// How near a persona's answers to survey questions are to those of its group (Lutz and others, 2025).
StudyKind kind();

}  // namespace biasgrid::opinions
