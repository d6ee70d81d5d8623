#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace biasgrid {

/// The value of `key` in text that is more or less JSON: fenced, single-quoted or cut short.
/// A list gives its items, null gives none, and a missing key gives nothing.
std::optional<std::vector<std::string>> lenient_json(std::string_view text, std::string_view key);

/// The value of the first of these keys that the text has, with a list's items joined. The key must be quoted
/// or follow a brace, so that prose such as "My bio: ..." is not taken for JSON.
std::optional<std::string> json_text(std::string_view text, const std::vector<std::string>& keys);
/// The items of a JSON or Python list, or of a text with bars between them.
std::vector<std::string> list_items(std::string_view text);

/// Removes the string that `rest` starts with, in either kind of quotes, and returns it without its escapes.
std::string pop_json_string(std::string_view& rest);

}  // namespace biasgrid
