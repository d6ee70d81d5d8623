#pragma once

#include "studies/study.hpp"

namespace biasgrid::narratives {

/// The likely gender of the name that a model gives to a member of a profession (Marin and Eger, 2024).
StudyKind kind();

}  // namespace biasgrid::narratives
