#include "report/results_view.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "design/toml.hpp"
#include "report/markup.hpp"

namespace biasgrid::report {

std::string Line::operator[](std::string_view column) const {
  const Column* found = table_->find(column);
  return found != nullptr ? found->format(row_) : "";
}

double Line::number(std::string_view column) const {
  const Column* found = table_->find(column);
  return found != nullptr && found->type != Column::Type::text ? found->numbers[row_] : missing;
}

Interval Line::interval(const std::string& column, const std::string& prefix) const {
  return {number(column), number(prefix + "_low"), number(prefix + "_high")};
}

std::string Line::label(const std::vector<std::string>& columns, std::string_view separator) const {
  std::vector<std::string> parts;
  for (const auto& column : columns) {
    if (const std::string value = (*this)[column]; !value.empty() && value != "all") parts.push_back(value);
  }
  return join(parts, separator);
}

ResultsView::ResultsView(const fs::path& path)
    : file(path), job(parse_toml(file.text("job_text"), path.string(), {})) {
  Lines totals = lines("completeness", {{"factor", "all"}});
  std::erase_if(totals, [](const Line& line) { return line.number("missing") == line.number("planned"); });
  models = distinct(totals, "model");
  level = percent(job.section("bootstrap").number_or("level", 0.95, 0, 1));
}

Lines ResultsView::lines(const std::string& table, const Where& where) const {
  if (!tables_.contains(table))
    tables_[table] = position_of(file.tables(), table) ? file.read(table, 0, file.rows(table)) : Table();
  const Table& found = tables_.at(table);
  Lines chosen;
  for (size_t row = 0; row < found.rows(); ++row) {
    const Line line(found, row);
    if (std::ranges::all_of(where, [&](const auto& wanted) { return line[wanted.first] == wanted.second; }))
      chosen.push_back(line);
  }
  return chosen;
}

std::vector<std::string> distinct(const Lines& lines, std::string_view column) {
  Dictionary values;
  for (const auto& line : lines) values.add(line[column]);
  return values.texts();
}

}  // namespace biasgrid::report
