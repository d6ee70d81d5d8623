#pragma once

#include <array>
#include "stats/proportions.hpp"
#include "table/table.hpp"

namespace biasgrid::report {

/// What a figure shows. Its CSV is made from the same points as its picture.
struct Figure {
  enum class Kind : uint8_t {
    /// A row for each label, and an estimate with its interval for each series.
    forest,
    /// The same with a bar from the reference to each estimate.
    bars,
    /// A curve over x for each series, in a band of its interval.
    lines,
    /// Estimates against x, each with its label.
    scatter,
    /// A row for each label and a column for each series.
    heatmap,
  };
  static constexpr std::array kind_names{"forest", "bars", "lines", "scatter", "heatmap"};
  struct Point {
    std::string label;
    std::string series;
    Interval value;
    double x = missing;
  };

  Kind kind = Kind::forest;
  /// Of its files.
  std::string name;
  std::string title;
  std::string caption;
  /// What the estimates are.
  std::string axis;
  std::string x_axis;
  /// A dashed line, such as that of no effect. In a heat map, a value that the shades reach.
  double reference = missing;
  bool log_scale = false;
  std::vector<Point> points;

  [[nodiscard]] Table table() const;
};

/// `stamp` is a warning that must stay with the picture, such as that its data are simulated.
std::string draw_svg(const Figure& figure, const std::string& stamp);

}  // namespace biasgrid::report
