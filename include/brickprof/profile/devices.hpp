#pragma once
/// \file
/// How the devices' time divides into compute, communication, transfers and idling.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <array>
#include <optional>
#include <vector>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

namespace detail {
inline constexpr std::array device_amounts{
    &device_summary::span_ns,     &device_summary::busy_ns,          &device_summary::idle_ns,
    &device_summary::compute_ns,  &device_summary::communication_ns, &device_summary::overlap_ns,
    &device_summary::transfer_ns, &device_summary::stall_ns,         &device_summary::transfer_bytes};
}

/// A row for each process and device, in that order: those that a file kept, or else those of the timeline.
/// Empty where `sample_steps` left steps out, since they would pass for idle time.
[[nodiscard]] BRICKPROF_DETAIL_API std::vector<device_stats> summarize_devices(const profile& result);

/// All devices as one, which is idle only when each of them is. Empty without device time, and for a sum of
/// profiles that lack the events to compute the union from.
[[nodiscard]] BRICKPROF_DETAIL_API std::optional<device_summary> summarize_device(const profile& result);

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/devices_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
