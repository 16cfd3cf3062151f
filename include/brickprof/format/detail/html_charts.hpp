#pragma once
/// \file
/// The HTML report's charts, as inline SVG: latency histograms, and steps over time.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/format/detail/html_plot.hpp>
#include <brickprof/profile/order.hpp>

namespace brickprof::inline v1::detail::html {

inline void write_histogram(const page& to, std::string_view name, std::string_view place,
                            const timing& calls) {
  const plot area{to.out, 26, 262, 4, 64};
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

  to.out << "<figure style=\"--hue:" << to.hue(name) << "\"><figcaption><b>";
  to.named(name) << place << "</b><small>p50 " << time_text(calls.quantile_ns(0.5).value_or(0))
                 << " &middot; p99 " << time_text(calls.quantile_ns(0.99).value_or(0))
                 << " &middot; n = " << count_text(calls.count) << "</small></figcaption>";
  const bool of_steps = &calls == &to.run.steps;
  area.begin("Latency histogram", of_steps ? "Time of one step" : "Time of one call",
             of_steps ? "Steps" : "Calls");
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
  if (!has_any) {
    return to.empty_section("histograms", "Latency",
                            order.empty() && to.run.steps.count == 0
                                ? "No brick and no step was recorded."
                                : "The run kept no histogram of its calls: add storage::histogram.");
  }

  to.begin_section("histograms", "Latency", "The heaviest bricks' calls by duration, on a logarithmic axis.");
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

inline std::string_view why_no_step_events(const profile& run) noexcept {
  if (run.steps.count == 0) return "No step was recorded: end each iteration with BRICKPROF_STEP.";
  if (run.has_events || !run.timeline.events.empty())
    return "The events that were kept hold none of the steps.";
  return "This profile has statistics and no events. A statistics file never has any, so open the run's "
         "trace; "
         "a profiler keeps them with storage::ring or storage::buffer.";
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
  if (steps == 0 || to.run.clock_stopped)
    return to.empty_section("steps", "Step latency over time", why_no_step_events(to.run));

  // Each column of pixels keeps its fastest and its slowest step, so no spike is lost.
  constexpr std::size_t columns = 340;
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
  const plot area = large_plot(to.out);
  const log_axis y{std::max(1.0, real(shortest)), real(longest), area.bottom, area.top};
  area.begin("Step latency over time", "Time since the first step began", "Time of one step");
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
  area.line(area.left, typical, area.right, typical, "guide");
  to.out << "</svg>\n";
  to.end_section();
}

}  // namespace brickprof::inline v1::detail::html
