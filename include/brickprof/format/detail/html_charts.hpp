#pragma once
/// \file
/// The HTML report's charts, as inline SVG: latency histograms, steps over time, the roofline.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/options.hpp>
#include <brickprof/analysis/result.hpp>
#include <brickprof/format/detail/html_page.hpp>
#include <brickprof/profile/order.hpp>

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

  void begin(std::string_view description) const {
    out << R"(<svg role="img" aria-label=")" << description << "\" viewBox=\"0 0 " << rounded(right + 18)
        << ' ' << rounded(bottom + 18) << "\">\n";
  }

  writer& at(std::string_view attribute, double value) const {
    return out << ' ' << attribute << "=\"" << fixed_text(value, 1) << '"';
  }

  void line(double x1, double y1, double x2, double y2, bool is_guide = false) const {
    out << (is_guide ? "<line class=\"guide\"" : "<line");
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

  void dot(double x, double y, double radius, int hue, std::string_view tip) const {
    out << "<circle style=\"--hue:" << hue << '"';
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

inline void write_histogram(const page& to, std::string_view name, std::string_view place,
                            const timing& calls) {
  const plot area{to.out, 18, 262, 4, 64};
  const auto& buckets = calls.durations.buckets;
  const log_axis x{std::max(1.0, buckets.begin()->first), buckets.rbegin()->first, area.left, area.right};
  std::array<double, 60> all_bins{};
  // A bin narrower than the buckets would show gaps that are not in the data.
  const std::size_t bins =
      std::clamp<std::size_t>(rounded(20 * std::log2(x.high() / x.low())), 1, all_bins.size());
  for (const auto& [middle, samples] : buckets) {
    all_bins[std::min(bins - 1, static_cast<std::size_t>(x.fraction(middle) * real(bins)))] += real(samples);
  }
  const double tallest = *std::max_element(all_bins.begin(), all_bins.end());

  to.out << "<figure style=\"--hue:" << to.hue(name) << "\"><figcaption><b>" << html_text{name} << place
         << "</b><small>p50 " << time_text(calls.quantile_ns(0.5).value_or(0)) << " &middot; p99 "
         << time_text(calls.quantile_ns(0.99).value_or(0)) << " &middot; n = " << count_text(calls.count)
         << "</small></figcaption>";
  area.begin("Latency histogram");
  area.mark_x(x, "ns");
  const double width = (area.right - area.left) / real(bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (all_bins[bin] == 0) continue;
    // One slow call among millions is still visible.
    const double height = std::max(1.5, (area.bottom - area.top) * all_bins[bin] / tallest);
    to.out << "<rect";
    area.at("x", area.left + width * real(bin));
    area.at("y", area.bottom - height);
    area.at("width", width - 0.6);
    area.at("height", height) << "><title>" << count_text(rounded(all_bins[bin])) << " near "
                              << time_text(x.value_at((real(bin) + 0.5) / real(bins))) << "</title></rect>";
  }
  to.out << "</svg></figure>\n";
}

inline void write_histograms(const page& to) {
  constexpr std::size_t most_figures = 12;
  // Each brick has two places in this order: one for the host, and then one for its device.
  const auto calls_at = [&](std::size_t at) -> const timing& {
    const brick_stats& brick = to.run.bricks[at / 2];
    return at % 2 == 0 ? brick : brick.device;
  };
  const std::vector<std::size_t> order =
      sorted_indices(2 * to.run.bricks.size(), [&](std::size_t a, std::size_t b) {
        // One call has no distribution to show.
        if ((calls_at(a).count > 1) != (calls_at(b).count > 1)) return calls_at(a).count > 1;
        return calls_at(a).self_ns > calls_at(b).self_ns;
      });
  bool has_any = !to.run.steps.durations.empty();
  for (const std::size_t at : order) has_any = has_any || !calls_at(at).durations.empty();

  to.begin_section("histograms", "Latency",
                   has_any ? "The heaviest bricks' calls by duration, on a logarithmic axis."
                           : "Not recorded: add storage::histogram.");
  to.out << "<div class=\"histograms\">\n";
  std::size_t figures = 0;
  const auto draw = [&](std::string_view name, std::string_view place, const timing& calls) {
    if (!calls.durations.empty() && figures++ < most_figures) write_histogram(to, name, place, calls);
  };
  draw(step_name, "", to.run.steps);
  for (const std::size_t at : order)
    draw(to.run.bricks[at / 2].name, at % 2 == 0 ? "" : " (device)", calls_at(at));
  to.out << "</div>\n";
  to.end_section();
}

inline void write_steps(const page& to) {
  std::uint64_t steps = 0;
  std::uint64_t first = UINT64_MAX;
  std::uint64_t last = 0;
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t longest = 0;
  for (const event& each : to.run.timeline.events) {
    if (each.kind != event_kind::step) continue;
    ++steps;
    first = std::min(first, each.start);
    last = std::max(last, each.start);
    shortest = std::min(shortest, each.duration);
    longest = std::max(longest, each.duration);
  }
  if (steps == 0) {
    to.begin_section("steps", "Step latency over time",
                     to.run.steps.count == 0
                         ? "No steps were marked: end each iteration with BRICKPROF_STEP."
                         : "No step is on a timeline: that needs storage::ring or storage::buffer.");
    return to.end_section();
  }

  // Each column of pixels keeps its fastest and its slowest step, so no spike is lost.
  constexpr std::size_t columns = 500;
  std::array<std::pair<const event*, const event*>, columns + 1> extremes{};
  const auto fraction = [&](const event* step) {
    return ratio_or_zero(real(step->start - first), real(last - first));
  };
  for (const event& step : to.run.timeline.events) {
    if (step.kind != event_kind::step) continue;
    auto& [fastest, slowest] = extremes[rounded(fraction(&step) * columns)];
    if (fastest == nullptr || step.duration < fastest->duration) fastest = &step;
    if (slowest == nullptr || step.duration > slowest->duration) slowest = &step;
  }

  to.begin_section(
      "steps", "Step latency over time",
      concat({"The timeline holds ", count_text(steps), " of ",
              count_text(std::max(steps, to.run.steps.count)), " steps. The dashed line is a typical one."}));
  const plot area{to.out, 50, 550, 8, 230};
  const log_axis y{std::max(1.0, real(shortest)), real(longest), area.bottom, area.top};
  area.begin("Step latency over time");
  area.mark_y(y, "ns");
  for (int quarter = 0; quarter <= (last > first ? 4 : 0); ++quarter) {
    area.mark_x(area.left + (area.right - area.left) * quarter / 4,
                time_text(real(last - first) * quarter / 4));
  }
  const auto draw = [&](const event* step) {
    area.dot(area.left + (area.right - area.left) * fraction(step), y(real(step->duration)),
             steps > 200 ? 1.5 : 2.5, plain_hue,
             concat({duration_text(step->duration), " at ", duration_text(step->start - first)}));
  };
  for (const auto& [fastest, slowest] : extremes) {
    if (fastest != nullptr) draw(fastest);
    if (slowest != fastest) draw(slowest);
  }
  const double typical = y(to.run.steps.quantile_ns(0.5).value_or(to.run.steps.mean_ns()));
  area.line(area.left, typical, area.right, typical, true);
  to.out << "</svg>\n";
  to.end_section();
}

/// Names go beside their points, in the nearest line that no other name has taken.
inline void draw_roofline_points(const page& to, const plot& area, const log_axis& x, const log_axis& y,
                                 const std::vector<roofline_point>& points) {
  constexpr std::size_t most_names = 12;
  constexpr std::size_t longest_name = 22;
  const std::vector<std::size_t> by_time = sorted_indices(
      points.size(), [&](std::size_t a, std::size_t b) { return points[a].time_ns > points[b].time_ns; });
  const std::uint64_t least_named_ns = points[by_time[std::min(most_names, points.size()) - 1]].time_ns;
  // The heaviest bricks are named, from the top down so that the lines to their names do not cross.
  const std::vector<std::size_t> by_height = sorted_indices(points.size(), [&](std::size_t a, std::size_t b) {
    return points[a].gigaflops_per_second > points[b].gigaflops_per_second;
  });
  std::array<std::pair<double, double>, most_names> taken{};
  std::size_t names = 0;
  for (const std::size_t at : by_height) {
    const roofline_point& point = points[at];
    const double across = x(point.flops_per_byte);
    const double down = y(point.gigaflops_per_second);
    area.dot(across, down, 4, to.hue(point.brick),
             concat({point.brick, ": ", readable_text(point.gigaflops_per_second), " GFLOP/s, ",
                     readable_text(point.gigabytes_per_second), " GB/s",
                     point.roof_rate ? concat({", bound by ", to_string(point.bound_by), " at ",
                                               percent_text(*point.roof_rate), " of the roof"})
                                     : ""}));
    if (point.time_ns < least_named_ns || names == most_names) continue;
    double baseline = down + 3;
    const auto collides = [&](const std::pair<double, double>& other) {
      return std::abs(other.first - across) < 110 && std::abs(other.second - baseline) < 11;
    };
    while (std::any_of(taken.begin(), taken.begin() + names, collides)) baseline += 3;
    if (baseline > area.bottom) continue;
    taken[names++] = {across, baseline};
    if (baseline > down + 6) area.line(across + 3, down + 3, across + 14, baseline - 3, true);
    area.label(across + (baseline > down + 6 ? 16 : 8), baseline, start_of(point.brick, longest_name),
               "name");
  }
}

inline void write_roofline(const page& to, const std::vector<roofline_point>& points,
                           const machine_peaks& peaks) {
  if (points.empty()) {
    to.begin_section("roofline", "Roofline", "No brick declared both its flops and its bytes.");
    return to.end_section();
  }
  const bool has_roof = points.front().roof_rate.has_value();
  const double ridge =
      has_roof ? peaks.gigaflops_per_second / peaks.gigabytes_per_second : points.front().flops_per_byte;
  std::pair across{ridge, ridge};
  std::pair up{points.front().gigaflops_per_second, has_roof ? peaks.gigaflops_per_second : 0};
  for (const roofline_point& point : points) {
    across = {std::min(across.first, point.flops_per_byte), std::max(across.second, point.flops_per_byte)};
    up = {std::min(up.first, point.gigaflops_per_second), std::max(up.second, point.gigaflops_per_second)};
  }
  to.begin_section(
      "roofline", "Roofline",
      concat({"GFLOP/s against flops a byte. ",
              has_roof ? concat({"The roof is ", readable_text(peaks.gigabytes_per_second), " GB/s and ",
                                 readable_text(peaks.gigaflops_per_second), " GFLOP/s."})
                       : "Give the machine's peaks to see the roof."}));
  const plot area{to.out, 50, 550, 8, 230};
  // The room on the right is for names.
  const log_axis x{across.first, across.second * std::max(2.0, std::cbrt(across.second / across.first)),
                   area.left, area.right};
  const log_axis y{up.first, up.second, area.bottom, area.top};
  area.begin("Roofline");
  area.mark_x(x, "");
  area.mark_y(y, "");
  if (has_roof) {
    const double start = std::max(x.low(), y.low() / peaks.gigabytes_per_second);
    const double roof = y(peaks.gigaflops_per_second);
    area.line(x(start), y(start * peaks.gigabytes_per_second), x(ridge), roof, true);
    area.line(x(ridge), roof, area.right, roof, true);
  }
  draw_roofline_points(to, area, x, y, points);
  to.out << "</svg>\n";
  to.end_section();
}

}  // namespace brickprof::inline v1::detail::html
