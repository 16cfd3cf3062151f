#pragma once
/// \file
/// Each brick's place under the roofline.

#include <algorithm>
#include <utility>

#include <brickprof/analysis/detail/context.hpp>

namespace brickprof::inline v1::detail::checks {

inline void place_on_roofline(check_context& context, const brick_stats& brick) {
  const bool on_a_device = brick.device.total_ns > 0;
  // A launch may declare the work that the device then does.
  const timing& work = on_a_device && brick.device.flops > 0 ? brick.device : brick;
  const double bytes = real(work.bytes_in) + real(work.bytes_out);
  roofline_point point;
  point.time_ns = on_a_device ? brick.device.total_ns : brick.total_ns;
  if (!is_finite(work.flops) || work.flops <= 0 || bytes == 0 || point.time_ns == 0) return;
  point.brick = brick.name;
  point.flops_per_byte = work.flops / bytes;
  point.gigaflops_per_second = work.flops / real(point.time_ns);
  point.gigabytes_per_second = bytes / real(point.time_ns);

  const machine_peaks& peaks = context.options.peaks;
  const double of_compute = point.gigaflops_per_second / peaks.gigaflops_per_second;
  const double of_memory = point.gigabytes_per_second / peaks.gigabytes_per_second;
  if (of_compute > 0 && of_memory > 0 && is_finite(of_compute + of_memory)) {
    const bool by_memory = of_memory > of_compute;
    const double rate = std::max(of_compute, of_memory);
    point.bound_by = by_memory ? bottleneck::memory : bottleneck::compute;
    point.roof_rate = rate;
    if (rate < context.options.roof_rate) {
      const double lost = real(point.time_ns) * (1 - rate);
      context.report(
          finding_kind::below_roofline, brick.name, on_a_device ? lost : context.host_saving(brick, lost),
          concat({"At ", readable_text(point.flops_per_byte), " flops a byte it is bound by ",
                  to_string(point.bound_by), ", and reaches ",
                  readable_text(by_memory ? point.gigabytes_per_second : point.gigaflops_per_second),
                  by_memory ? " GB/s, " : " GFLOP/s, ", percent_text(rate), " of the peak."}),
          by_memory ? "Read in order and prefetch; then move fewer bytes, by quantising, fusing or batching."
                    : "Vectorise it, block it for the caches, or use a tuned library.");
    }
  }
  context.result.roofline.push_back(std::move(point));
}

}  // namespace brickprof::inline v1::detail::checks
