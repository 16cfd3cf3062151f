#pragma once
/// \file
/// The axes and marks of the HTML report's charts.

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include <brickprof/format/detail/html_page.hpp>

namespace brickprof::inline v1::detail::html {

/// Maps values to pixels by their logarithm. Its ends are round numbers beyond the values.
class log_axis {
 public:
  log_axis(double lowest, double highest, double from_pixel, double to_pixel)
      : from_(from_pixel), to_(to_pixel) {
    lowest = std::clamp(lowest, 1e-9, 1e20);
    highest = std::clamp(highest, lowest, 1e20);
    const double decades = std::log10(highest / lowest);
    const double stride = std::ceil((decades + 1) / 5);
    for (double power = std::floor(std::log10(lowest)) - 1; ticks_.empty() || ticks_.back() <= highest;
         power += stride) {
      for (const double digit : {1.0, 2.0, 5.0}) {
        if ((digit > 1 && decades > 1) || (!ticks_.empty() && ticks_.back() > highest)) break;
        const double tick = digit * std::pow(10.0, power);
        if (tick <= lowest) ticks_.clear();
        ticks_.push_back(tick);
      }
    }
  }

  [[nodiscard]] const std::vector<double>& ticks() const noexcept { return ticks_; }
  [[nodiscard]] double low() const noexcept { return ticks_.front(); }
  [[nodiscard]] double high() const noexcept { return ticks_.back(); }

  /// From 0 to 1.
  [[nodiscard]] double fraction(double value) const {
    return std::log(std::clamp(value, low(), high()) / low()) / std::log(high() / low());
  }

  [[nodiscard]] double value_at(double part) const { return low() * std::pow(high() / low(), part); }
  [[nodiscard]] double operator()(double value) const { return from_ + (to_ - from_) * fraction(value); }

 private:
  std::vector<double> ticks_;
  double from_;
  double to_;
};

/// The part of a chart inside its axes.
struct plot {
  writer& out;
  double left;
  double right;
  double top;
  double bottom;

  void begin(std::string_view description, std::string_view x_title, std::string_view y_title) const {
    out << R"(<svg role="group" aria-label=")" << description << "\" viewBox=\"0 0 " << rounded(right + 20)
        << ' ' << rounded(bottom + 34) << "\">\n";
    label((left + right) / 2, bottom + 30, x_title, "axis");
    out << "<g transform=\"rotate(-90)\">";
    label(-(top + bottom) / 2, 10, y_title, "axis");
    out << "</g>";
  }

  writer& at(std::string_view attribute, double value) const {
    return out << ' ' << attribute << "=\"" << fixed_text(value, 1) << '"';
  }

  void line(double x1, double y1, double x2, double y2, std::string_view style_class = {}) const {
    out << "<line class=\"" << style_class << '"';
    at("x1", x1);
    at("y1", y1);
    at("x2", x2);
    at("y2", y2) << "/>";
  }

  void label(double x, double y, std::string_view text, std::string_view style_class = {}) const {
    out << "<text class=\"" << style_class << '"';
    at("x", x);
    at("y", y) << '>' << html_text{text} << "</text>\n";
  }

  void dot(double x, double y, double radius, int hue, std::string_view tip,
           std::string_view attributes = {}) const {
    out << "<circle style=\"--hue:" << hue << '"' << attributes;
    at("cx", x);
    at("cy", y);
    at("r", radius) << "><title>" << html_text{tip} << "</title></circle>\n";
  }

  void mark_x(double x, std::string_view text) const {
    line(x, top, x, bottom);
    label(x, bottom + 15, text);
  }

  void mark_x(const log_axis& axis, std::string_view unit) const {
    for (const double tick : axis.ticks()) mark_x(axis(tick), quantity_text(tick, unit));
  }

  void mark_y(const log_axis& axis, std::string_view unit) const {
    for (const double tick : axis.ticks()) {
      line(left, axis(tick), right, axis(tick));
      label(left - 5, axis(tick) + 3, quantity_text(tick, unit), "left");
    }
  }
};

/// Narrow enough that its text can still be read on a phone.
inline plot large_plot(writer& out) noexcept { return {out, 68, 400, 8, 220}; }

}  // namespace brickprof::inline v1::detail::html
