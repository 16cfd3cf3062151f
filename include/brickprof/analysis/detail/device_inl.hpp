#pragma once
/// \file
/// The bodies of device.hpp.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <brickprof/analysis/device.hpp>
#include <brickprof/profile/order.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// The length of a union of events, which must come by rising start.
struct interval_union {
  std::uint64_t length = 0;
  std::uint64_t end_ns = 0;

  void add(const event& next) noexcept {
    const std::uint64_t end = saturating_add(next.start, next.duration);
    length += saturating_sub(end, std::max(next.start, end_ns));
    end_ns = std::max(end_ns, end);
  }
};

}  // namespace detail

BRICKPROF_DETAIL_API std::optional<device_summary> summarize_device(const profile& result) {
  if (result.lacks_steps()) return std::nullopt;  // Those steps would pass for idle time.
  const std::vector<event>& events = result.timeline.events;
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (on_device(events[at].kind)) order.push_back(at);
  }
  if (order.empty()) return result.device;
  const auto earlier = [&](std::size_t a, std::size_t b) { return events[a].start < events[b].start; };
  if (!std::is_sorted(order.begin(), order.end(), earlier)) detail::sort_rows(order, earlier);

  device_summary summary;
  detail::interval_union busy, compute, communication, transfer, progress, progress_or_transfer;
  for (const std::size_t at : order) {
    const event& each = events[at];
    busy.add(each);
    if (each.kind == event_kind::device_other) continue;
    progress_or_transfer.add(each);
    if (each.kind == event_kind::transfer) {
      transfer.add(each);
      summary.transfer_bytes = detail::saturating_add(summary.transfer_bytes, each.amount);
    } else {
      progress.add(each);
      (each.kind == event_kind::kernel ? compute : communication).add(each);
    }
  }
  summary.span_ns = busy.end_ns - events[order.front()].start;
  summary.busy_ns = busy.length;
  summary.idle_ns = summary.span_ns - busy.length;
  summary.compute_ns = compute.length;
  summary.communication_ns = communication.length;
  summary.overlap_ns = communication.length - (progress.length - compute.length);
  summary.transfer_ns = transfer.length;
  summary.stall_ns = progress_or_transfer.length - progress.length;
  return summary;
}

}  // namespace brickprof::inline v1
