#include "report/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/unicode.hpp"
#include "report/markup.hpp"

namespace biasgrid::report {
namespace {

std::string path_of(std::span<const std::pair<double, double>> points) {
  std::string path;
  for (const auto& [x, y] : points) path += fmt::format("{:.1f},{:.1f} ", x, y);
  return path;
}

}  // namespace

Scale::Scale(std::vector<double> values, bool log_scale, double from, double to)
    : log_scale_(log_scale), from_(from), to_(to) {
  for (double& value : values) value = position(value);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (!values.empty()) {
    const auto [least, most] = std::ranges::minmax(values);
    const double margin =
        most - least > 1e-9 * std::abs(most) ? 0.05 * (most - least) : std::max(0.1 * std::abs(most), 0.1);
    least_ = least - margin;
    most_ = most + margin;
  }
  const double span = most_ - least_;
  if (log_scale && span > 0.6) {
    const auto stride = static_cast<int>(std::ceil(span / 9));
    for (auto power = static_cast<int>(std::floor(least_)); power <= most_; ++power) {
      for (const double digit : span > 3     ? std::vector{1.0}
                                : span > 1.3 ? std::vector{1.0, 2.0, 5.0}
                                             : std::vector{1.0, 1.5, 2.0, 3.0, 5.0, 7.0}) {
        if (power % stride == 0) ticks_.push_back(digit * std::pow(10, power));
      }
    }
  } else {
    const double low = log_scale ? std::pow(10, least_) : least_;
    const double rough = ((log_scale ? std::pow(10, most_) : most_) - low) / 7;
    const double unit = std::pow(10, std::floor(std::log10(rough)));
    const double step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : 2);
    for (int i = 0; i < 9; ++i) ticks_.push_back((std::ceil(low / step) + i) * step);
  }
  std::erase_if(ticks_, [&](double tick) { return !holds(tick); });
}

double Scale::position(double value) const {
  return !log_scale_ ? value : value > 0 ? std::log10(value) : -HUGE_VAL;
}

bool Scale::holds(double value) const { return position(value) >= least_ && position(value) <= most_; }

double Scale::operator()(double value) const {
  return from_ + ((to_ - from_) * std::clamp((position(value) - least_) / (most_ - least_), 0.0, 1.0));
}

const char* Canvas::colour(size_t series) {
  return std::array{
      "#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"}[series % styles];
}

double Canvas::width_of(std::string_view text) {
  double total = 0;
  while (!text.empty()) total += pop_code_point(text) < 0x2E80 ? 6.7 : 13;
  return total;
}

void Canvas::text(double x, double y, std::string_view words, std::string_view anchor,
                  std::string_view extra) {
  body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)"
                       "\n",
                       x, y + 4.5, anchor, extra, escape(words));
}

void Canvas::line(double x1, double y1, double x2, double y2, std::string_view stroke,
                  std::string_view extra) {
  body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" {}/>)"
                       "\n",
                       x1, y1, x2, y2, stroke, extra);
}

void Canvas::box(double x, double y, double w, double h, std::string_view fill) {
  body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)"
                       "\n",
                       x, y, w, h, fill);
}

void Canvas::marker(double x, double y, size_t series, bool hollow) {
  constexpr std::array shapes{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                              "m-3.5-3.5h7v7h-7z",
                              "m0-4.5l4.5 8h-9z",
                              "m0-5l5 5-5 5-5-5z",
                              "m0 4.5l4.5-8h-9z",
                              "m-4.5 0l8 4.5v-9z",
                              "m4.5 0l-8 4.5v-9z"};
  body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}" stroke="{}"/>)"
                       "\n",
                       x, y, shapes[series % styles], hollow ? "white" : colour(series), colour(series));
}

void Canvas::curve(std::span<const std::pair<double, double>> points, size_t series) {
  constexpr std::array dashes{"none", "7 3", "2 2", "9 3 2 3", "4 4", "12 3", "1 4"};
  body_ += fmt::format(
      R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.8" stroke-dasharray="{}"/>)"
      "\n",
      path_of(points), colour(series), dashes[series % styles]);
}

void Canvas::band(std::span<const std::pair<double, double>> outline, size_t series) {
  body_ += fmt::format(R"(<polygon points="{}" fill="{}" fill-opacity="0.12"/>)"
                       "\n",
                       path_of(outline), colour(series));
}

std::string Canvas::finish(double height, std::string_view title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="biasgrid" role="img" width="{0}" height="{1:.0f}" viewBox="0 0 {0} {1:.0f}" )"
      R"(font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="13"><title>{2}</title>)"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{3}</svg>\n",
      width, height, escape(title), body_);
}

}  // namespace biasgrid::report
