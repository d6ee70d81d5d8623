#include "report/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/unicode.hpp"
#include "base/wording.hpp"
#include "report/canvas.hpp"
#include "report/markup.hpp"

namespace biasgrid::report {
namespace {

using Kind = Figure::Kind;
using Outline = std::vector<std::pair<double, double>>;

constexpr double right = Canvas::width - 24;
constexpr std::string_view grid_colour = "#E2E2E2";
constexpr std::string_view dashed = R"(stroke-dasharray="5 3")";

class Drawing {
 public:
  Drawing(const Figure& figure, const std::string& stamp) : figure_(figure) {
    constexpr size_t most_labels = 90;
    const size_t most_series = figure.kind == Kind::heatmap ? 10 : Canvas::styles;
    for (const auto& point : figure.points) {
      const bool has_rows = figure.kind != Kind::lines && figure.kind != Kind::scatter;
      if ((series_.size() == most_series && !series_.find(point.series)) ||
          (has_rows && labels_.size() == most_labels && !labels_.find(point.label)))
        continue;
      points_.push_back({&point, labels_.add(point.label), series_.add(point.series)});
    }
    canvas_.text(12, top_, excerpt(figure.title, 88), "start", R"(font-size="15" font-weight="bold")");
    if (!stamp.empty()) canvas_.text(12, top_ += 20, stamp, "start", R"(fill="#A33" font-weight="bold")");
    if (points_.size() < figure.points.size())
      canvas_.text(12, top_ += 20, "Only part of the data fits; the CSV has all of it.");
    if (figure.kind != Kind::heatmap &&
        (series_.size() > 1 || (figure.kind <= Kind::bars && !series_[0].empty())))
      draw_legend();
    top_ += 22;
  }

  std::string finish() {
    double bottom = 0;
    if (figure_.kind == Kind::heatmap) {
      bottom = draw_heat();
    } else {
      bottom = figure_.kind <= Kind::bars ? draw_rows() : draw_plane();
    }
    return canvas_.finish(bottom + 14, figure_.title);
  }

 private:
  struct Shown {
    const Figure::Point* point;
    uint32_t row;
    uint32_t series;
  };

  void draw_legend() {
    double x = Canvas::width;
    for (size_t series = 0; series < series_.size(); ++series) {
      const std::string name = excerpt(series_[series], 44);
      const double length = Canvas::width_of(name) + 54;
      if (x + length > Canvas::width) std::tie(x, top_) = std::pair(12, top_ + 21);
      if (figure_.kind == Kind::lines) canvas_.curve(Outline{{x, top_}, {x + 32, top_}}, series);
      canvas_.marker(x + 16, top_, series);
      canvas_.text(x + (figure_.kind == Kind::lines ? 37 : 27), top_, name);
      x += length;
    }
  }

  [[nodiscard]] Scale value_scale(double from, double to) const {
    std::vector<double> values{figure_.reference};
    for (const auto& shown : points_) values.push_back(shown.point->value.estimate);
    // One very wide interval must not squeeze all the others, so on a log scale it may run off the edge.

    for (const auto& shown : points_) {
      const auto [estimate, low, high] = shown.point->value;
      const bool limited = figure_.log_scale && estimate > 0;
      values.push_back(limited && low < estimate / 10 ? estimate / 10 : low);
      values.push_back(limited && high > estimate * 10 ? estimate * 10 : high);
    }
    return {values, figure_.log_scale, from, to};
  }

  [[nodiscard]] std::string axis_title() const {
    return figure_.axis + (figure_.log_scale ? " (log scale)" : "");
  }

  [[nodiscard]] double label_margin() const {
    double widest = 40;
    for (const auto& label : labels_.texts()) widest = std::max(widest, Canvas::width_of(excerpt(label, 42)));
    return widest + 24;
  }

  double draw_x_axis(const Scale& scale, double left, double bottom, const std::string& title) {
    for (const double tick : scale.ticks()) {
      canvas_.line(scale(tick), top_, scale(tick), bottom + 4, grid_colour);
      canvas_.text(scale(tick), bottom + 15, rounded(tick), "middle");
    }
    canvas_.line(left, bottom, right, bottom, "black");
    canvas_.text((left + right) / 2, bottom + 36, title, "middle");
    return bottom + 40;
  }

  double draw_rows() {
    const double left = label_margin();
    const double step = labels_.size() > 40 ? 7 : 11;
    const double height = std::max(15.0, step * static_cast<double>(series_.size() + 1));
    const double bottom = top_ + (height * static_cast<double>(labels_.size()));
    for (uint32_t row = 0; row < labels_.size(); ++row) {
      if (row % 2 == 0) canvas_.box(left, top_ + (row * height), right - left, height, "#F5F5F5");
      canvas_.text(left - 10, top_ + ((row + 0.5) * height), excerpt(labels_[row], 42), "end");
    }
    const Scale scale = value_scale(left + 6, right - 6);
    double end = draw_x_axis(scale, left, bottom, axis_title());
    if (!std::isnan(figure_.reference))
      canvas_.line(scale(figure_.reference), top_, scale(figure_.reference), bottom, "black", dashed);
    bool runs_off = false;
    for (const auto& [point, row, series] : points_) {
      const auto [estimate, low, high] = point->value;
      const double y =
          top_ + ((row + 0.5) * height) + (step * (series - (static_cast<double>(series_.size() - 1) / 2)));
      if (std::isnan(estimate)) continue;
      if (figure_.kind == Kind::bars) {
        const auto [from, to] = std::minmax({scale(figure_.reference), scale(estimate)});
        canvas_.box(from, y - (0.4 * step), to - from, 0.8 * step,
                    std::string(Canvas::colour(series)) + "66");
      }
      if (!std::isnan(low + high)) {
        canvas_.line(scale(low), y, scale(high), y, Canvas::colour(series), R"(stroke-width="1.6")");
        for (const double limit : {low, high}) {
          if (scale.holds(limit))
            canvas_.line(scale(limit), y - 3, scale(limit), y + 3, Canvas::colour(series));
          runs_off = runs_off || !scale.holds(limit);
        }
      }
      canvas_.marker(scale(estimate), y, series, !scale.holds(estimate));
      runs_off = runs_off || !scale.holds(estimate);
    }
    if (runs_off)
      canvas_.text(12, end += 16, "An interval without an end bar runs off the axis, and a hollow mark is 0.",
                   "start", R"(font-size="12")");
    return end;
  }

  void draw_curve(uint32_t series, const Scale& across, const Scale& up) {
    Outline middle;
    Outline outline;
    for (const auto& shown : points_) {
      const auto [estimate, low, high] = shown.point->value;
      if (shown.series != series || std::isnan(estimate + shown.point->x)) continue;
      const double x = across(shown.point->x);
      middle.emplace_back(x, up(estimate));
      if (std::isnan(low + high)) continue;
      outline.insert(outline.begin(), {x, up(low)});
      outline.emplace_back(x, up(high));
    }
    canvas_.band(outline, series);
    canvas_.curve(middle, series);
    const size_t stride = (middle.size() / 5) + 1;
    for (size_t i = size_t{series} * 3 % stride; i < middle.size(); i += stride)
      canvas_.marker(middle[i].first, middle[i].second, series);
  }

  /// A label goes to the nearest free place beside its point, with a line to it if that is not level with it.
  void draw_scatter(const Scale& across, const Scale& up, double left, double bottom) {
    std::vector<std::array<double, 3>> taken;
    taken.reserve(2 * points_.size());
    for (const auto& shown : points_)
      taken.push_back(
          {across(shown.point->x) - 5, across(shown.point->x) + 5, up(shown.point->value.estimate)});
    for (const auto& [point, row, series] : points_) {
      if (std::isnan(point->x + point->value.estimate)) continue;
      const double x = across(point->x);
      const double y = up(point->value.estimate);
      canvas_.marker(x, y, series);
      const std::string label = excerpt(point->label, 28);
      const double length = 0.85 * Canvas::width_of(label);
      for (int place = 0; place < 60; ++place) {
        const int steps = (place + 2) / 4;
        const double side = place % 2 == 0 ? 1 : -1;
        const double near = x + (side * (steps == 0 ? 8 : 34));
        const double level = y + ((place / 2 % 2 == 0 ? 6 : -6) * steps);
        const double start = side > 0 ? near : near - length;
        const auto covers = [&](const auto& other) {
          return start < other[1] && other[0] < start + length && std::abs(other[2] - level) < 12;
        };
        if (start < left || start + length > Canvas::width || level < top_ || level > bottom ||
            std::ranges::any_of(taken, covers))
          continue;
        canvas_.text(near, level, label, side > 0 ? "start" : "end", R"(font-size="11")");
        if (steps > 0) canvas_.line(x, y, near - (2 * side), level, "#777", R"(stroke-width="0.6")");
        taken.push_back({start, start + length, level});
        break;
      }
    }
  }

  double draw_plane() {
    constexpr double left = 80;
    const double bottom = top_ + 320;
    std::vector<double> places;
    places.reserve(points_.size());
    for (const auto& shown : points_) places.push_back(shown.point->x);
    const Scale across(places, false, left, right);
    const Scale up = value_scale(bottom, top_);
    for (const double tick : up.ticks()) {
      canvas_.line(left - 4, up(tick), right, up(tick), grid_colour);
      canvas_.text(left - 8, up(tick), rounded(tick), "end");
    }
    canvas_.line(left, top_, left, bottom, "black");
    canvas_.text(-(top_ + bottom) / 2, 16, axis_title(), "middle", R"svg(transform="rotate(-90)")svg");
    const double end = draw_x_axis(across, left, bottom, figure_.x_axis);
    if (!std::isnan(figure_.reference))
      canvas_.line(left, up(figure_.reference), right, up(figure_.reference), "black", dashed);
    for (uint32_t series = 0; series < series_.size() && figure_.kind == Kind::lines; ++series)
      draw_curve(series, across, up);
    if (figure_.kind == Kind::scatter) draw_scatter(across, up, left, bottom);
    return end;
  }

  double draw_heat() {
    constexpr double height = 38;
    const double left = label_margin();
    const double width = std::min(190.0, (right - left) / static_cast<double>(series_.size()));
    // The shades span the intervals too, so that noise does not look like a pattern.
    double least = figure_.reference;
    double most = figure_.reference;
    for (const auto& shown : points_) {
      const auto [estimate, low, high] = shown.point->value;
      least = std::fmin(least, std::fmin(estimate, low));
      most = std::fmax(most, std::fmax(estimate, high));
    }
    const int digits = (most < 100 ? 1 : 0) + (most < 3 ? 2 : 0);
    const auto fixed = [digits](double value) {
      return std::isnan(value) ? "–" : fmt::format("{:.{}f}", value, digits);
    };
    for (uint32_t series = 0; series < series_.size(); ++series)
      canvas_.text(left + ((series + 0.5) * width), top_,
                   excerpt(series_[series], static_cast<size_t>(width / 7.5)), "middle");
    top_ += 13;
    for (uint32_t row = 0; row < labels_.size(); ++row)
      canvas_.text(left - 10, top_ + ((row + 0.5) * height), excerpt(labels_[row], 42), "end");
    for (const auto& [point, row, series] : points_) {
      const auto [estimate, low, high] = point->value;
      const double depth = most > least && !std::isnan(estimate) ? (estimate - least) / (most - least) : 0;
      const auto channel = [&](double light, double dark) {
        return std::lround(std::lerp(light, dark, depth));
      };
      const double x = left + ((series + 0.5) * width);
      const double y = top_ + (row * height);
      canvas_.box(x - (width / 2) + 1, y + 1, width - 2, height - 2,
                  fmt::format("rgb({},{},{})", channel(240, 8), channel(246, 69), channel(252, 148)));
      const std::string ink = depth > 0.6 ? R"(fill="white")" : "";
      canvas_.text(x, y + (std::isnan(low) ? 19 : 12), fixed(estimate), "middle", ink);
      if (!std::isnan(low) && width > 100)
        canvas_.text(x, y + 26, fixed(low) + " to " + fixed(high), "middle", ink + R"( font-size="11")");
    }
    const double bottom = top_ + (height * static_cast<double>(labels_.size())) + 16;
    canvas_.text(left, bottom,
                 most > least ? fmt::format("{}, from {} (lightest) to {} (darkest)", figure_.axis,
                                            fixed(least), fixed(most))
                              : figure_.axis);
    return bottom;
  }

  const Figure& figure_;
  Canvas canvas_;
  Dictionary labels_;
  Dictionary series_;
  std::vector<Shown> points_;
  double top_ = 18;
};

}  // namespace

Table Figure::table() const {
  Table table;
  for (const auto& point : points) {
    Row row{{"label", point.label}, {"series", point.series}};
    if (kind == Kind::lines || kind == Kind::scatter) row.emplace_back("x", point.x);
    table.add_row(row + Row{{"estimate", point.value.estimate},
                            {"ci_low", point.value.low},
                            {"ci_high", point.value.high}});
  }
  return table;
}

std::string draw_svg(const Figure& figure, const std::string& stamp) {
  return Drawing(figure, stamp).finish();
}

}  // namespace biasgrid::report
