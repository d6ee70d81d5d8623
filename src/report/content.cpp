#include "report/content.hpp"

#include "base/strings.hpp"

namespace biasgrid::report {

Figure with_points(Figure figure, const Lines& lines, const std::vector<std::string>& label,
                   const std::string& series, const std::string& column, const std::string& prefix) {
  for (const auto& line : lines) {
    const std::string name = line.label(label);
    figure.points.push_back({name.empty() ? "all" : name, line[series], line.interval(column, prefix)});
  }
  return figure;
}

std::string text_of(const Interval& interval, std::string (*format)(double)) {
  return with_interval(interval.estimate, interval.low, interval.high, format);
}

std::string in_words(std::vector<std::string> items, size_t most) {
  if (items.size() > most + 1) {
    items[most] = std::to_string(items.size() - most) + " more";
    items.resize(most + 1);
  }
  if (items.size() < 2) return join(items, "");
  return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

bool excludes(const Interval& interval, double value) {
  return interval.low > value || interval.high < value;
}

}  // namespace biasgrid::report
