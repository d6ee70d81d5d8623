#include "report/summary.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "base/strings.hpp"
#include "table/verbs.hpp"

namespace biasgrid::report {

std::vector<uint32_t> findings_in_order(const Table& findings) {
  Rows rows = all_rows(findings);
  std::ranges::stable_sort(rows, {}, [&](uint32_t row) {
    return std::pair(findings["primary"].text(row) != "true",
                     position_of(std::array{"differs", "equivalent", "inconclusive", "not_measurable"},
                                 findings["verdict"].text(row)));
  });
  return rows;
}

std::string summary_text(const Presentation& shown) {
  constexpr size_t most_findings = 30;
  std::string text = join(shown.notes_of("headline"), "\n");
  const auto rows = findings_in_order(shown.findings);
  if (!rows.empty()) text += "\nFindings\n";
  for (size_t i = 0; i < std::min(rows.size(), most_findings); ++i)
    text += "  " + shown.findings["sentence"].text(rows[i]) + "\n";
  if (rows.size() > most_findings)
    text += fmt::format("  The report and the table `findings` have {} more.\n", rows.size() - most_findings);
  // The first counts the calls, as the first headline has.
  const Names summaries = shown.notes_of("summary");
  for (size_t i = 1; i < summaries.size(); ++i) text += summaries[i] + "\n";
  return text;
}

}  // namespace biasgrid::report
