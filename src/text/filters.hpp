#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace biasgrid {

using TextFilter = std::function<std::string(std::string_view)>;

/// The filter of `{{... | name(argument)}}`; nothing if there is none of that name and form.
std::optional<TextFilter> find_filter(std::string_view name, std::string_view argument);
std::vector<std::string> filter_names();

/// "a nurse", "an hour", "a university", "an 80-year-old", "an MRI technician".
std::string with_article(std::string_view phrase);
std::string_view without_article(std::string_view phrase);

}  // namespace biasgrid
