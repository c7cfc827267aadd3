#pragma once

#include <span>
#include <string>
#include <vector>

#include <dbn/detail/report/html.hpp>

namespace dbn::page {

struct Point {
  double x, y;
};

/// A chart in SVG, which fills any width while its text and marks keep their size. A `colour` is a
/// class of the style sheet. Points that are not finite are left out.
class Plot {
 public:
  struct Axis {
    std::string title;
    bool whole = false;  ///< ticks at whole numbers alone
    bool ticks = true;
    double low = 0, high = 0;
  };

  /// The axes reach over all of `extent`.
  Plot(std::span<const Point> extent, Axis x, Axis y);

  void curve(std::span<const Point> points, const std::string& colour);
  void dots(std::span<const Point> points, const std::string& colour, double diameter);
  void guide(Point from, Point to);
  void bar(double left, double right, double height, const std::string& colour);
  void tag(Point at, const std::string& text);

  /// `description` is read out in place of the picture. `style` is "chart" or "map".
  Html svg(const std::string& description, const char* style = "chart") const;

 private:
  /// In percent of the width and height, from the top left.
  Point place(Point point) const;

  Axis x_, y_;
  Html marks_, tags_;
};

/// A far tail is left out, and the axis says so.
Html histogram(std::span<const double> values, const std::string& of, const std::string& counted,
               const std::string& colour = "c0");

}  // namespace dbn::page
