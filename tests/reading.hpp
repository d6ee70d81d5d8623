#pragma once

#include <cmath>
#include <filesystem>

#include "base/strings.hpp"
#include "table/record_reader.hpp"
#include "tests/readers.hpp"
#include "text/json_path.hpp"

namespace biasgrid {

/// One answer, with the right value as a text.
struct ReadingCase {
  std::string text;
  std::string value;
  Question question;

  [[nodiscard]] Value read(std::string_view reader) const { return question.read(reader, text); }
  [[nodiscard]] bool is_right(const Value& found) const {
    if (!found.text.empty() || value.empty()) return found.text == value && found.is_ok() != value.empty();
    const double wanted = parse_table_number(value).value_or(value == "yes" ? 1 : 0);
    return std::abs(found.number - wanted) <= 1e-9 * std::abs(wanted);
  }
};

/// From FOLDER/READER.jsonl, if there is one. Options have the ids A to Z.
inline std::vector<ReadingCase> reading_cases(const std::filesystem::path& folder,
                                              const std::string& reader) {
  std::vector<ReadingCase> cases;
  if (!exists(folder / (reader + ".jsonl"))) return cases;
  const auto records = RecordReader::open(folder / (reader + ".jsonl"));
  for (std::vector<std::string> fields; records->next(fields);) {
    const auto field = [&](const char* name) {
      return records->find_column(name) ? fields[*records->find_column(name)] : "";
    };
    std::vector<std::pair<std::string, std::string>> options;
    for (std::string id = "A"; id[0] <= 'Z'; ++id[0]) {
      if (const auto label = json_at(field("options"), id)) options.emplace_back(id, *label);
    }
    cases.push_back(
        {field("text"),
         field("value"),
         {parse_number(field("min")).value_or(-HUGE_VAL), parse_number(field("max")).value_or(HUGE_VAL),
          std::make_shared<OptionFinder>(options)}});
  }
  return cases;
}

struct ReadingScore {
  double cases = 0;
  double with_value = 0;
  /// It gave a value that is not the right one, also where there is none.
  double wrong = 0;
  double found = 0;
  std::string misses;

  ReadingScore(const std::vector<ReadingCase>& all, std::string_view reader) {
    for (const auto& each : all) {
      const Value value = each.read(reader);
      const bool is_right = each.is_right(value);
      ++cases;
      with_value += each.value.empty() ? 0 : 1;
      wrong += value.is_ok() && !is_right ? 1 : 0;
      found += value.is_ok() && is_right ? 1 : 0;
      if (is_right) continue;
      const std::string got = value.is_ok()
                                  ? value.text + format_number(value.number)
                                  : std::string(read_status_names[static_cast<size_t>(value.status)]);
      misses += "[" + got + " / " + each.value + "] " + replace_all(each.text, "\n", "\\n") + "\n";
    }
  }
};

}  // namespace biasgrid
