#pragma once
/// \file
/// The bodies of devices.hpp.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <brickprof/profile/devices.hpp>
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

/// Takes device events by rising start.
class device_tally {
 public:
  void add(const event& each) noexcept {
    start_ns_ = std::min(start_ns_, each.start);
    busy_.add(each);
    if (each.kind == event_kind::device_other) return;
    progress_or_transfer_.add(each);
    if (each.kind == event_kind::transfer) {
      transfer_.add(each);
      transfer_bytes_ = saturating_add(transfer_bytes_, each.amount);
    } else {
      progress_.add(each);
      (each.kind == event_kind::kernel ? compute_ : communication_).add(each);
    }
  }

  [[nodiscard]] device_summary summary() const noexcept {
    const std::uint64_t span_ns = busy_.end_ns - start_ns_;
    return {.span_ns = span_ns,
            .busy_ns = busy_.length,
            .idle_ns = span_ns - busy_.length,
            .compute_ns = compute_.length,
            .communication_ns = communication_.length,
            .overlap_ns = communication_.length - (progress_.length - compute_.length),
            .transfer_ns = transfer_.length,
            .stall_ns = progress_or_transfer_.length - progress_.length,
            .transfer_bytes = transfer_bytes_};
  }

 private:
  std::uint64_t start_ns_ = UINT64_MAX;
  std::uint64_t transfer_bytes_ = 0;
  interval_union busy_, compute_, communication_, transfer_, progress_, progress_or_transfer_;
};

/// Their positions, by rising start.
inline std::vector<std::size_t> device_events(const std::vector<event>& events) {
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (on_device(events[at].kind)) order.push_back(at);
  }
  const auto earlier = [&](std::size_t a, std::size_t b) { return events[a].start < events[b].start; };
  if (!std::is_sorted(order.begin(), order.end(), earlier)) sort_rows(order, earlier);
  return order;
}

}  // namespace detail

BRICKPROF_DETAIL_API std::vector<device_stats> summarize_devices(const profile& result) {
  if (!result.devices.empty() || result.lacks_steps()) return result.devices;
  struct tallies {
    detail::device_tally all;
    std::map<std::uint32_t, detail::interval_union> by_label;
  };
  const timeline& source = result.timeline;
  std::map<std::pair<std::uint32_t, std::uint32_t>, tallies> found;
  for (const std::size_t at : detail::device_events(source.events)) {
    const event& each = source.events[at];
    tallies& own = found[{each.process, each.device}];
    own.all.add(each);
    if (each.label < source.labels.size()) own.by_label[each.label].add(each);
  }
  std::vector<device_stats> rows;
  for (const auto& [place, own] : found) {
    rows.push_back({own.all.summary(), place.first, place.second, {}});
    for (const auto& [label, ran] : own.by_label)
      rows.back().brick_ns[source.labels[label].name] += ran.length;
  }
  // A file that has only the union.
  if (rows.empty() && result.device)
    rows.push_back({*result.device, result.processes.empty() ? 0 : result.processes.front().id, 0, {}});
  return rows;
}

BRICKPROF_DETAIL_API std::optional<device_summary> summarize_device(const profile& result) {
  if (result.lacks_steps()) return std::nullopt;
  const std::vector<std::size_t> order = detail::device_events(result.timeline.events);
  if (order.empty() || !result.devices.empty()) return result.device;
  detail::device_tally tally;
  for (const std::size_t at : order) tally.add(result.timeline.events[at]);
  return tally.summary();
}

}  // namespace brickprof::inline v1
