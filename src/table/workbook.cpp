#include "table/workbook.hpp"

#include <zip.h>

#include <charconv>
#include <pugixml.hpp>
#include <vector>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"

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

class Workbook {
 public:
  explicit Workbook(const std::filesystem::path& path)
      : path_(path.string()), archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    if (!archive_ || zip_name_locate(archive_.get(), "xl/workbook.xml", 0) < 0)
      bad_input("{}: is a damaged workbook, or an archive other than xlsx; save it as xlsx or CSV", path_);
    if (zip_name_locate(archive_.get(), "xl/sharedStrings.xml", 0) < 0) return;
    const auto strings = part("xl/sharedStrings.xml");
    for (const auto& item : strings.document_element()) {
      if (is_named(item, "si")) strings_.push_back(text_of(item));
    }
  }

  std::string first_sheet() {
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
      std::string csv = to_csv(part(target.starts_with('/') ? target.substr(1) : "xl/" + target));
      if (trim(csv).empty()) continue;
      if (sheets.first_child() != sheets.last_child())
        warn("{}: has several sheets, and '{}' is the one read", path_,
             excerpt(sheet.attribute("name").value()));
      return csv;
    }
    bad_input("{}: the workbook is empty", path_);
  }

 private:
  static constexpr size_t largest_part = size_t{2} << 30;

  [[nodiscard]] pugi::xml_document part(const std::string& name) const {
    zip_stat_t status{};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen(archive_.get(), name.c_str(), 0),
                                                                 zip_fclose);
    if (!file || zip_stat(archive_.get(), name.c_str(), 0, &status) != 0)
      bad_input("{}: the workbook lacks {}", path_, excerpt(name));
    if (status.size > largest_part)
      bad_input("{}: a sheet is larger than 2 GB unpacked, which is the limit; save it as CSV", path_);
    // Reading one byte more reaches the end, where the checksum is tested.
    std::string bytes(status.size + 1, '\0');
    pugi::xml_document document;
    if (std::cmp_not_equal(zip_fread(file.get(), bytes.data(), bytes.size()), status.size) ||
        !document.load_buffer(bytes.data(), status.size, pugi::parse_default | pugi::parse_ws_pcdata_single))
      bad_input("{}: the workbook is damaged in {}", path_, excerpt(name));
    return document;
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

  [[nodiscard]] std::string to_csv(const pugi::xml_document& sheet) const {
    constexpr size_t most_columns = 16384;
    constexpr size_t most_rows = 1 << 20;
    std::vector<std::vector<std::string>> rows;
    size_t width = 0;
    size_t bytes = 0;
    for (const auto& row : child(sheet.document_element(), "sheetData")) {
      rows.resize(std::max(rows.size() + 1, std::min<size_t>(row.attribute("r").as_uint(), most_rows)));
      size_t next = 0;
      for (const auto& cell : row) {
        size_t column = 0;
        for (const char* letter = cell.attribute("r").value();
             is_ascii_upper(*letter) && column <= most_columns; ++letter)
          column = (26 * column) + (*letter - 'A' + 1);
        next = std::max(next + 1, column);
        std::string value = value_of(cell);
        if (value.empty()) continue;
        width = std::max(width, next);
        bytes += value.size();
        if (bytes + (width * rows.size() * 32) > 2 * largest_part)
          bad_input("{}: the sheet is larger than 4 GB in memory, which is the limit; save it as CSV", path_);
        rows.back().resize(next);
        rows.back().back() = std::move(value);
      }
    }
    std::string csv;
    for (auto& row : rows) {
      if (!row.empty()) row.resize(width);
      for (auto& field : row) field = '"' + replace_all(std::move(field), "\"", "\"\"") + '"';
      csv += join(std::exchange(row, {}), ",") + '\n';
    }
    return csv;
  }

  std::string path_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_;
  std::vector<std::string> strings_;
};

}  // namespace

std::shared_ptr<const std::string> workbook_as_csv(const std::filesystem::path& path) {
  // Finding a table's layout opens it several times.
  thread_local std::tuple<std::filesystem::path, std::filesystem::file_time_type, uintmax_t> last;
  thread_local std::shared_ptr<const std::string> csv;
  const std::tuple key(path, last_write_time(path), file_size(path));
  if (key != last) csv = std::make_shared<const std::string>(Workbook(path).first_sheet());
  last = key;
  return csv;
}

}  // namespace biasgrid
