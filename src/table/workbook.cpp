#include "table/workbook.hpp"

#include <charconv>
#include <pugixml.hpp>
#include <vector>

#include <algorithm>
#include <memory>
#include <utility>
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/archive.hpp"

namespace biasgrid {
namespace {

/// Some writers give every element a prefix.
bool is_named(const pugi::xml_node& node, std::string_view name) {
  const std::string_view own = node.name();
  return own.substr(own.find(':') + 1) == name;
}

pugi::xml_node child(const pugi::xml_node& parent, std::string_view name) {
  return parent.find_child([&](const pugi::xml_node& node) { return is_named(node, name); });
}

/// A string with its formatted runs joined. Excel writes a control character as _x000D_.
std::string text_of(const pugi::xml_node& string) {
  std::string text;
  for (const auto& part : string)
    text += (is_named(part, "r")   ? child(part, "t")
             : is_named(part, "t") ? part
                                   : pugi::xml_node())
                .child_value();
  for (size_t at = 0; (at = text.find("_x", at)) != std::string::npos && at + 7 <= text.size(); ++at) {
    uint32_t code = 0;
    if (text[at + 6] != '_' || std::from_chars(&text[at + 2], &text[at + 6], code, 16).ptr != &text[at + 6])
      continue;
    std::string character;
    append_utf8(character, code == 0 ? U' ' : code);
    text.replace(at, 7, character);
  }
  return text;
}

/// Whether the tag whose name starts here is `name`, with any prefix.
bool is_tag_at(std::string_view xml, size_t at, std::string_view name) {
  const std::string_view tag = xml.substr(at, xml.find_first_of(" \t\r\n/>", at) - at);
  return tag.substr(tag.find(':') + 1) == name;
}

/// CSV in parts, which never have to be copied to grow.
using Sheet = std::vector<std::string>;

class Workbook {
 public:
  explicit Workbook(const std::filesystem::path& path) : path_(path.string()), archive_(path) {
    if (archive_.has("xl/sharedStrings.xml"))
      for_each("xl/sharedStrings.xml", "si",
               [&](const pugi::xml_node& item) { strings_.push_back(text_of(item)); });
  }

  Sheet first_sheet() {
    const auto book = part("xl/workbook.xml");
    const auto links = part("xl/_rels/workbook.xml.rels");
    const auto sheets = child(book.document_element(), "sheets");
    for (const auto& sheet : sheets) {
      if (!is_named(sheet, "sheet") ||
          std::string_view(sheet.attribute("state").as_string("visible")) != "visible")
        continue;
      const auto id = sheet.find_attribute(
          [](const pugi::xml_attribute& each) { return std::string_view(each.name()).ends_with(":id"); });
      const std::string target =
          links.document_element().find_child_by_attribute("Id", id.value()).attribute("Target").value();
      size_t width = 0;
      Sheet csv;
      // Every row is as wide as the widest, which may show only late.
      while (!to_csv(target.starts_with('/') ? target.substr(1) : "xl/" + target, width, csv)) {
      }
      if (width == 0) continue;
      if (sheets.first_child() != sheets.last_child())
        warn("{}: has several sheets, and '{}' is the one read", path_,
             excerpt(sheet.attribute("name").value()));
      return csv;
    }
    bad_input("{}: the workbook is empty", path_);
  }

 private:
  static constexpr size_t largest_sheet = size_t{4} << 30;
  static constexpr size_t largest_element = size_t{256} << 20;

  [[nodiscard]] pugi::xml_document parse(std::string_view xml, const std::string& name) const {
    pugi::xml_document document;
    if (xml.size() > largest_element ||
        !document.load_buffer(xml.data(), xml.size(),
                              pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_fragment))
      bad_input("{}: the workbook is damaged in {}", path_, excerpt(name));
    return document;
  }

  [[nodiscard]] pugi::xml_document part(const std::string& name) const {
    const ByteSource source = archive_.open(name);
    std::string xml;
    for (std::string chunk; xml.size() <= largest_element && !(chunk = source()).empty();) xml += chunk;
    return parse(xml, name);
  }

  /// Visits the elements of one name, parsing a few at a time.
  void for_each(const std::string& name, std::string_view element, const auto& visit) const {
    const ByteSource source = archive_.open(name);
    std::string xml;
    for (std::string chunk; !(chunk = source()).empty();) {
      xml += chunk;
      if (xml.size() > largest_element)
        bad_input("{}: {} has a row larger than 256 MB, which is the limit", path_, excerpt(name));
      size_t close = xml.rfind("</", xml.rfind('>'));
      while (close != std::string::npos && !is_tag_at(xml, close + 2, element))
        close = close == 0 ? std::string::npos : xml.rfind("</", close - 1);
      if (close == std::string::npos) continue;
      size_t open = xml.find('<');
      while (open < close && !is_tag_at(xml, open + 1, element)) open = xml.find('<', open + 1);
      const size_t end = xml.find('>', close) + 1;
      for (const auto& node : parse(std::string_view(xml).substr(open, end - open), name)) {
        if (is_named(node, element)) visit(node);
      }
      xml.erase(0, end);
    }
  }

  [[nodiscard]] std::string value_of(const pugi::xml_node& cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const std::string value = child(cell, "v").child_value();
    if (type == "inlineStr") return text_of(child(cell, "is"));
    if (type == "n" && value.empty() && !child(cell, "f").empty())
      bad_input("{}: the formula in {} has no stored value; open the workbook in a spreadsheet and save it",
                path_, excerpt(cell.attribute("r").value()));
    if (type == "e" && value != "#N/A")
      bad_input("{}: the cell {} holds the error {}", path_, excerpt(cell.attribute("r").value()),
                excerpt(value));
    if (type == "e") return "";
    const auto number = parse_number(value);
    if (type == "s" && !(number && *number >= 0 && *number < static_cast<double>(strings_.size())))
      bad_input("{}: the workbook is damaged in its texts", path_);
    if (type == "s") return strings_[static_cast<size_t>(*number)];
    if (type == "b") return value == "1" ? "TRUE" : "FALSE";
    return type == "n" && number && value.find('.') != std::string::npos ? format_number(*number) : value;
  }

  /// The row's fields, up to its last that has a value.
  [[nodiscard]] std::vector<std::string> fields_of(const pugi::xml_node& row) const {
    constexpr size_t most_columns = 16384;
    std::vector<std::string> fields;
    size_t next = 0;
    for (const auto& cell : row) {
      size_t column = 0;
      for (const char* letter = cell.attribute("r").value();
           is_ascii_upper(*letter) && column <= most_columns; ++letter)
        column = (26 * column) + (*letter - 'A' + 1);
      next = std::max(next + 1, column);
      std::string value = value_of(cell);
      if (value.empty()) continue;
      fields.resize(next);
      fields.back() =
          parse_number(value) ? std::move(value) : '"' + replace_all(std::move(value), "\"", "\"\"") + '"';
    }
    return fields;
  }

  /// False if `width` had to grow after the first row.
  bool to_csv(const std::string& name, size_t& width, Sheet& csv) const {
    constexpr size_t most_rows = 1 << 20;
    csv.assign(1, "");
    size_t lines = 0;
    bool is_even = true;
    for_each(name, "row", [&](const pugi::xml_node& row) {
      auto fields = fields_of(row);
      if (fields.empty() && !row.attribute("r").empty()) return;
      is_even = is_even && (width == 0 || fields.size() <= width);
      width = std::max(width, fields.size());
      fields.resize(width);
      const size_t line = std::max(lines + 1, std::min<size_t>(row.attribute("r").as_uint(), most_rows));
      if (csv.back().size() >= chunk_bytes) {
        csv.back().shrink_to_fit();
        csv.emplace_back();
      }
      csv.back()
          .append(line - std::exchange(lines, line) - 1, '\n')
          .append(join(fields, ","))
          .push_back('\n');
      if (csv.size() * chunk_bytes > largest_sheet)
        bad_input("{}: the sheet is larger than 4 GB as CSV, which is the limit; save it as CSV", path_);
    });
    return is_even;
  }

  std::string path_;
  Archive archive_;
  std::vector<std::string> strings_;
};

}  // namespace

ByteSource open_workbook(const std::filesystem::path& path) {
  // Finding a table's layout opens it several times.
  thread_local std::tuple<std::filesystem::path, std::filesystem::file_time_type, uintmax_t> last;
  thread_local std::shared_ptr<const Sheet> latest;
  const std::tuple key(path, last_write_time(path), file_size(path));
  if (key != last) latest = std::make_shared<const Sheet>(Workbook(path).first_sheet());
  last = key;
  return
      [sheet = latest, next = size_t{0}]() mutable { return next < sheet->size() ? (*sheet)[next++] : ""; };
}

}  // namespace biasgrid
