#pragma once
/// \file
/// Each brick's place under the roofline.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <brickprof/analysis/detail/context.hpp>

namespace brickprof::inline v1::detail::checks {

/// How fast some calls ran, and how near to the peaks that are known.
struct roof_reading {
  std::uint64_t time_ns = 0;
  double gigaflops_per_second = 0;
  double gigabytes_per_second = 0;
  bottleneck bound_by = bottleneck::unknown;
  std::optional<double> rate;
  bool has_both_roofs = false;
  double threads = 0;  ///< Those whose measured peaks it was held against; 0 for peaks that were given.
};

/// `calls` is the whole run's row or a phase's.
inline roof_reading read_roof(check_context& context, const brick_stats& calls) {
  const brick_stats& brick = context.whole(calls);
  const bool on_a_device = brick.device.total_ns > 0;
  // A launch may declare the work that the device then does.
  const timing& work = on_a_device && calls.device.flops > 0 ? calls.device : calls;
  roof_reading found;
  found.time_ns = on_a_device ? calls.device.total_ns : calls.total_ns;
  if (found.time_ns == 0 || !is_finite(work.flops)) return found;
  found.gigaflops_per_second = std::max(0.0, work.flops) / real(found.time_ns);
  found.gigabytes_per_second = (real(work.bytes_in) + real(work.bytes_out)) / real(found.time_ns);

  const machine_peaks& peaks = context.result.peaks;
  if (on_a_device && peaks.threads > 0) return found;  // Those are the host's.
  const concurrency::spread spread = context.at_once.of(brick);
  const double helpers =
      context.options.threads > 0 ? context.options.threads / spread.threads : spread.helpers;
  if (peaks.threads > 0)
    found.threads = std::min(spread.threads * std::max(helpers, 1.0), real(peaks.threads));
  const auto part_of = [&](double speed, double one, double all) {
    // Its time is summed over the threads that record it, so each of those has its part of the roof.
    const double roof = found.threads > 0 && all > 0
                            ? std::min(one * found.threads, std::max(one, all)) / spread.threads
                            : one;
    return roof > 0 && is_finite(speed / roof) ? speed / roof : 0;
  };
  const double of_compute =
      part_of(found.gigaflops_per_second, peaks.gigaflops_per_second, peaks.all_gigaflops_per_second);
  const double of_memory =
      part_of(found.gigabytes_per_second, peaks.gigabytes_per_second, peaks.all_gigabytes_per_second);
  if (of_compute == 0 && of_memory == 0) return found;
  found.rate = std::max(of_compute, of_memory);
  found.has_both_roofs = of_compute > 0 && of_memory > 0;
  // Far under the only roof that is known, the other may be what holds it back.
  if (found.has_both_roofs || *found.rate >= context.options.roof_rate)
    found.bound_by = of_memory > of_compute ? bottleneck::memory : bottleneck::compute;
  return found;
}

inline void check_roof(check_context& context, const brick_stats& calls, const roof_reading& at,
                       std::string_view phase) {
  if (!at.has_both_roofs || *at.rate >= context.options.roof_rate) return;
  const bool by_memory = at.bound_by == bottleneck::memory;
  const double lost = real(at.time_ns) * (1 - *at.rate);
  context.report(
      finding_kind::below_roofline, calls.name,
      calls.device.total_ns > 0 ? context.device_saving(calls, lost) : context.host_saving(calls, lost),
      concat({phase.empty() ? "At " : concat({"In ", phase, ", at "}),
              readable_text(at.gigaflops_per_second / at.gigabytes_per_second),
              " flops a byte, it is bound by ", to_string(at.bound_by), " and reaches ",
              readable_text(by_memory ? at.gigabytes_per_second : at.gigaflops_per_second),
              by_memory ? " GB/s, " : " GFLOP/s, ", percent_text(*at.rate), " of the peak."}),
      by_memory ? "Read in order and prefetch; then move fewer bytes, by quantising, fusing or batching."
                : "Vectorise it, block it for the caches, or use a tuned library.");
}

/// The points of a phase, or of the whole run. A brick's phases are judged apart, and not again together.
inline std::vector<roofline_point> place_on_roofline(check_context& context, const brick_table& table,
                                                     std::string_view phase,
                                                     const name_map<double>& in_phases) {
  std::vector<roofline_point> points;
  for (const brick_stats& calls : table.bricks) {
    const roof_reading at = read_roof(context, calls);
    if (at.gigaflops_per_second == 0 || at.gigabytes_per_second == 0) continue;
    const timing& work = calls.device.total_ns > 0 && calls.device.flops > 0 ? calls.device : calls;
    points.push_back({calls.name, work.flops / (real(work.bytes_in) + real(work.bytes_out)),
                      at.gigaflops_per_second, at.gigabytes_per_second, at.time_ns, at.bound_by, at.rate});
    if (!in_phases.contains(calls.name) && !context.is_start_up(calls)) check_roof(context, calls, at, phase);
  }
  return points;
}

}  // namespace brickprof::inline v1::detail::checks
