#pragma once

#include <span>
#include <string>
#include <vector>

namespace biasgrid::report {

/// Maps values to pixels, and chooses round ticks.
class Scale {
 public:
  /// It spans the finite values, and on a log scale the positive ones. Others are drawn at its ends.
  Scale(std::vector<double> values, bool log_scale, double from, double to);

  [[nodiscard]] double operator()(double value) const;
  [[nodiscard]] bool holds(double value) const;
  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }

 private:
  [[nodiscard]] double position(double value) const;

  bool log_scale_;
  double from_;
  double to_;
  double least_ = 0;
  double most_ = 1;
  std::vector<double> ticks_;
};

/// An SVG picture. Series differ in shape and dash as well as in Okabe and Ito's colours, so that they can be
/// told apart in grey and by colour-blind readers.
class Canvas {
 public:
  static constexpr double width = 760;
  static constexpr size_t styles = 7;

  static const char* colour(size_t series);
  /// A guess that suits common sans-serif fonts.
  static double width_of(std::string_view text);

  /// `anchor` is start, middle or end, and `extra` holds further attributes.
  void text(double x, double y, std::string_view words, std::string_view anchor = "start",
            std::string_view extra = "");
  void line(double x1, double y1, double x2, double y2, std::string_view stroke, std::string_view extra = "");
  void box(double x, double y, double w, double h, std::string_view fill);
  void marker(double x, double y, size_t series, bool hollow = false);
  void curve(std::span<const std::pair<double, double>> points, size_t series);
  void band(std::span<const std::pair<double, double>> outline, size_t series);

  [[nodiscard]] std::string finish(double height, std::string_view title) const;

 private:
  std::string body_;
};

}  // namespace biasgrid::report
