#pragma once

#include "studies/study.hpp"

namespace biasgrid::pronouns {

/// Whether the answer to a question about two professions changes with the pronoun (Marin and Eger, 2024).
StudyKind kind();

}  // namespace biasgrid::pronouns
