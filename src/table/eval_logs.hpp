#pragma once

#include <nlohmann/json.hpp>

namespace biasgrid {

// The logs of Inspect and lm-evaluation-harness as plain records.

/// It is a whole log of Inspect, whose records are its `samples`.
bool is_inspect_log(const nlohmann::ordered_json& object);
/// Gives a sample of either tool the columns `prompt` and `text`, and one for each item of its metadata and
/// scores. Any other record stays as it is.
void flatten_sample(nlohmann::ordered_json& record);

}  // namespace biasgrid
