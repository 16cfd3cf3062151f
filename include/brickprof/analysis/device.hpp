#pragma once
/// \file
/// How the devices' time divides into compute, communication, transfers and idling.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// The length of a union of events, which must come by rising start.
struct covered_time {
  std::uint64_t length = 0;
  std::uint64_t reach = 0;

  void add(const event& next) noexcept {
    const std::uint64_t end = saturating_add(next.start, next.duration);
    length += saturating_sub(end, std::max(next.start, reach));
    reach = std::max(reach, end);
  }
};

}  // namespace detail

/// Empty without device events on the timeline. One pass, if the events are in order.
[[nodiscard]] inline std::optional<device_summary> summarize_device(const profile& result) {
  std::vector<const event*> events;
  for (const event& each : result.timeline.events) {
    if (on_device(each.kind)) events.push_back(&each);
  }
  if (events.empty()) return result.device;
  const auto earlier = [](const event* a, const event* b) { return a->start < b->start; };
  if (!std::is_sorted(events.begin(), events.end(), earlier))
    std::sort(events.begin(), events.end(), earlier);

  device_summary summary;
  detail::covered_time busy, compute, communication, transfer, progress, progress_or_transfer;
  for (const event* each : events) {
    busy.add(*each);
    if (each->kind == event_kind::device_other) continue;
    progress_or_transfer.add(*each);
    if (each->kind == event_kind::transfer) {
      transfer.add(*each);
      summary.transfer_bytes = detail::saturating_add(summary.transfer_bytes, each->amount);
    } else {
      progress.add(*each);
      (each->kind == event_kind::kernel ? compute : communication).add(*each);
    }
  }
  summary.span_ns = busy.reach - events.front()->start;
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

#endif
#include <brickprof/detail/epilogue.hpp>
