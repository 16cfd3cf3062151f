#pragma once
/// \file
/// Finds times that cannot be true in another tool's trace.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string_view>
#include <vector>

#include <brickprof/detail/concat.hpp>
#include <brickprof/detail/numbers.hpp>
#include <brickprof/read/detail/chrome_draft.hpp>

namespace brickprof::inline v1::detail {

/// Sound traces from PyTorch have kernels that overlap the next on their stream by up to 13 µs.
inline constexpr std::uint64_t timing_slack_ns = 25'000;
inline constexpr std::uint64_t minute_ns = 60'000'000'000;
inline constexpr std::uint64_t hour_ns = 60 * minute_ns;

/// A record whose time was never filled in starts at 0, long before all others. That is common for a device
/// event, so it takes less to condemn one.
inline void drop_unset_times(chrome_draft& draft) {
  if (draft.earliest != 0) return;
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  std::int64_t last = 0;
  for (const event& each : draft.events()) {
    if (each.start == 0) continue;
    first = std::min(first, signed_start(each));
    last = std::max(last, signed_start(each));
  }
  if (last == 0) return;
  const std::uint64_t gap = time_between(0, first);
  const bool is_far = gap / 10 > time_between(first, last);
  const auto is_unset = [&](const event& each) {
    if (each.start != 0) return false;
    if (!on_device(each.kind)) return is_far && gap > 24 * hour_ns;
    return each.duration == 0 ? gap > minute_ns / 60 : is_far && gap > minute_ns;
  };
  const std::size_t dropped = std::erase_if(draft.events(), is_unset);
  if (dropped == 0) return;
  std::erase_if(draft.flow_starts, [](const auto& start) { return start.time == 0; });
  draft.dropped_events = true;
  draft.warn(dropped, "event has the timestamp 0, long before all others, and is left out.",
             "events have the timestamp 0, long before all others, and are left out.");
}

using stream_key = std::array<std::uint32_t, 3>;

inline stream_key stream_of(const event& each) noexcept { return {each.process, each.device, each.stream}; }

/// A stream runs one kernel at a time. The events must be sorted.
inline void warn_of_overlapping_kernels(chrome_draft& draft) {
  std::map<stream_key, const event*> running;
  const event* first = nullptr;
  std::uint64_t count = 0;
  for (const event& each : draft.events()) {
    if ((each.kind != event_kind::kernel && each.kind != event_kind::collective) || each.duration == 0)
      continue;
    const event*& before = running.try_emplace(stream_of(each), &each).first->second;
    // Rounding and an early launch let the next kernel start sooner, but not end sooner.
    if (before != &each &&
        (before->end() > each.start + timing_slack_ns || before->end() > each.end() + timing_slack_ns / 10)) {
      if (count++ == 0) first = before;
    }
    if (each.end() > before->end()) before = &each;
  }
  if (first == nullptr) return;
  draft.result.warnings.push_back(
      concat({"Kernels overlap on one stream, which runs one at a time, so some durations are too long: ",
              integer_text(count), count == 1 ? " starts" : " start", " inside another, first inside \"",
              std::string_view{draft.result.timeline.label_of(*first).name}.substr(0, 80), "\" on stream ",
              integer_text(first->stream), " of device ", integer_text(first->device), "."}));
}

/// One stretch in which nothing starts, and which dwarfs all the rest, comes from a wrong time or from two
/// clocks. Inside a slice it takes more to be sure. The events must be sorted.
inline void warn_of_stray_times(chrome_draft& draft) {
  const std::vector<event>& events = draft.events();
  std::uint64_t end = 0;
  std::uint64_t empty = 0;
  std::uint64_t longest = 0;
  if (events.size() < 2) return;
  for (const event& each : events) {
    if (&each != &events.front()) empty = std::max(empty, saturating_sub(each.start, end));
    if (each.end() > end) longest = std::max(longest, each.duration);
    end = std::max(end, each.end());
  }
  const std::uint64_t elapsed = end - events.front().start;
  const std::uint64_t of_starts = events.back().start - events.front().start;
  if (empty > hour_ns && empty / 1000 > elapsed - empty) {
    draft.result.warnings.push_back(
        concat({"The trace is empty for ", duration_text(empty), " and the rest takes ",
                duration_text(elapsed - empty), ", so some timestamps are likely wrong."}));
  } else if (longest > 24 * hour_ns && longest / 1000 > of_starts) {
    draft.result.warnings.push_back(
        concat({"A slice lasts ", duration_text(longest), " although all start within ",
                duration_text(of_starts), ", so its duration is likely wrong."}));
  }
}

}  // namespace brickprof::inline v1::detail
