#pragma once

#include <string_view>

#include <optional>
#include <string>

namespace biasgrid {

/// The value at a path such as a.b.0.c in text that holds more or less valid JSON: fenced, amid prose,
/// single-quoted, with bare keys or trailing commas, or cut short. A string comes without its quotes, and a
/// list or record as it is written. Nothing for null, for a path that is not there, and for a value that the
/// end of the text may have cut. Of several records that have the path, the last counts.
std::optional<std::string> json_at(std::string_view text, std::string_view path);

}  // namespace biasgrid
