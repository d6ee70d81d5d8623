#pragma once

#include <string>

#include "design/job.hpp"

namespace biasgrid {

/// A job's size and rough cost as one JSON object.
std::string plan_as_json(const Job& job);
/// The same for people, with the first prompts of each step.
std::string plan_as_text(const Job& job);

}  // namespace biasgrid
