#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "design/setting.hpp"

namespace biasgrid {

Setting read_toml(const std::filesystem::path& path);
/// `source` names the text in messages.
Setting parse_toml(std::string_view text, const std::string& source, const std::filesystem::path& folder);
/// TOML that reads back as the same settings, in the same order.
std::string format_toml(const Setting& root);

/// Applies `--set KEY=VALUE`. An item of a list is addressed by its `name` or `id`, or its position from 0.
void apply_override(Setting& root, std::string_view assignment);

}  // namespace biasgrid
