#include "design/toml.hpp"

#include <toml++/toml.h>
#include <algorithm>
#include <sstream>

#include "base/strings.hpp"
#include "table/line_reader.hpp"

namespace biasgrid {
namespace {

using Kind = Setting::Kind;
const std::string override_source = "--set";

struct Source {
  std::string name;
  std::filesystem::path folder;
};

std::string scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* real = node.as_floating_point()) {
    const std::string digits = fmt::format("{}", real->get());
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  std::ostringstream printed;
  printed << toml::node_view<const toml::node>(node);
  return printed.str();
}

Setting convert(const toml::node& node, const std::string& name, const std::string& key,
                const Source& source) {
  const auto line = node.source().begin.line;
  const bool has_line = !key.empty() && line > 0 && source.name != override_source;
  Setting setting{.name = name,
                  .key = key,
                  .where = has_line ? fmt::format("{}:{}", source.name, line) : source.name,
                  .folder = source.folder};
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [child, value] : *table) entries.emplace_back(&child, &value);
    std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [child, value] : entries) {
      const std::string child_name(child->str());
      setting.items.push_back(
          convert(*value, child_name, key.empty() ? child_name : key + "." + child_name, source));
    }
  } else if (const auto* list = node.as_array()) {
    setting.kind = Kind::list;
    for (const auto& item : *list) {
      const auto label = toml::node_view<const toml::node>(item)["name"].value<std::string>();
      const std::string item_key = key + "." + label.value_or(std::to_string(setting.items.size()));
      setting.items.push_back(convert(item, "", item.is_table() ? item_key : key, source));
    }
  } else {
    setting.kind = node.is_number() ? Kind::number : node.is_boolean() ? Kind::boolean : Kind::text;
    setting.value = scalar_text(node);
  }
  return setting;
}

/// The spelling is part of `job_hash`, so it must not change.
std::string quoted_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) >= 0x20) {
      quoted += c;
    } else {
      quoted += c == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  for (const auto& [from, to] :
       {std::pair{"\u2028", "\\u2028"}, {"\u2029", "\\u2029"}, {"\xC2\x85", "\\u0085"}, {"\x7F", "\\u007F"}})
    quoted = replace_all(std::move(quoted), from, to);
  return quoted + '"';
}

/// The parser recurses once for each part of a key. No prose has so many points without a comma or a line
/// end.
void check_depth(std::string_view text, const std::string& source) {
  constexpr size_t most_dots = 500;
  size_t line = 1;
  size_t dots = 0;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at - 1] == '\n') ++line;
    if (std::string_view("\n,=\\").find(text[at]) != std::string_view::npos) dots = 0;
    if (text[at] == '.' && text[at - 1] != '.' && ++dots > most_dots)
      bad_input("{}:{}: a key has more than {} parts, which is the limit", source, line, most_dots);
  }
}

std::string format_key(const std::string& name) {
  const auto is_bare = [](char c) { return is_ascii_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  return !name.empty() && std::ranges::all_of(name, is_bare) ? name : quoted_text(name);
}

std::string format_inline(const Setting& setting) {
  if (setting.kind == Kind::text) return quoted_text(setting.value);
  if (setting.kind != Kind::table && setting.kind != Kind::list) return setting.value;
  std::vector<std::string> parts;
  parts.reserve(setting.items.size());
  for (const auto& item : setting.items) {
    parts.push_back((setting.kind == Kind::table ? format_key(item.name) + " = " : "") + format_inline(item));
  }
  return setting.kind == Kind::table ? "{ " + join(parts, ", ") + " }" : "[" + join(parts, ", ") + "]";
}

std::string format_entries(const Setting& table) {
  std::string text;
  for (const auto& entry : table.items) text += format_key(entry.name) + " = " + format_inline(entry) + "\n";
  return text;
}

Setting& descend(Setting& parent, const std::string& part) {
  if (parent.kind != Kind::list) {
    const bool is_new = parent.find(part) == nullptr;
    Setting& child = parent.make(part);
    if (is_new) child.where = override_source;
    return child;
  }
  std::vector<std::string> labels;
  for (auto& item : parent.items) {
    labels.push_back(item.text_or("name", item.text_or("id", std::to_string(labels.size()))));
    if (labels.back() == part || std::to_string(labels.size() - 1) == part) return item;
  }
  bad_input("--set: {} has no item '{}'{}", parent.key, part, suggest(part, labels));
}

std::vector<std::string> key_parts(std::string_view key) {
  const std::string dotted = replace_all(replace_all(std::string(key), "[", "."), "]", "");
  const Setting parsed = parse_toml(dotted + " = 0", override_source, {});
  std::vector<std::string> parts;
  for (const Setting* part = &parsed; !part->items.empty(); part = part->items.data()) {
    parts.push_back(part->items[0].name);
  }
  return parts;
}

}  // namespace

Setting parse_toml(std::string_view text, const std::string& source, const std::filesystem::path& folder) {
  check_depth(text, source);
  try {
    return convert(toml::parse(text), "", "", {source, folder});
  } catch (const toml::parse_error& error) {
    bad_input("{}:{}: not valid TOML: {}", source, error.source().begin.line, error.description());
  }
}

Setting read_toml(const std::filesystem::path& path) {
  return parse_toml(read_text(path), path.string(), path.parent_path());
}

std::string format_toml(const Setting& root) {
  std::string values;
  std::string sections;
  for (const auto& entry : root.items) {
    const std::string key = format_key(entry.name);
    const auto is_table = [](const Setting& item) { return item.kind == Kind::table; };
    if (is_table(entry)) {
      sections += "\n[" + key + "]\n" + format_entries(entry);
    } else if (!entry.items.empty() && std::ranges::all_of(entry.items, is_table)) {
      for (const auto& item : entry.items) sections += "\n[[" + key + "]]\n" + format_entries(item);
    } else {
      values += key + " = " + format_inline(entry) + "\n";
    }
  }
  return values + sections;
}

void apply_override(Setting& root, std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) bad_input("--set {}: expected KEY=VALUE", assignment);
  Setting* target = &root;
  for (const auto& part : key_parts(assignment.substr(0, equals))) target = &descend(*target, part);
  const std::string value(assignment.substr(equals + 1));
  Setting replacement{
      .kind = Kind::text, .name = target->name, .key = target->key, .where = override_source, .value = value};
  try {
    const toml::table parsed = toml::parse("value = " + value);
    if (parsed.size() == 1)
      replacement = convert(*parsed.get("value"), target->name, target->key, {override_source});
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): a value that is not TOML is a string.
  }
  *target = std::move(replacement);
}

}  // namespace biasgrid
