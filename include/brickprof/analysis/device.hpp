#pragma once
/// \file
/// How the devices' time divides into compute, communication, transfers and idling.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <optional>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

/// Empty without device events on the timeline. One pass, if the events are in order.
[[nodiscard]] BRICKPROF_DETAIL_API std::optional<device_summary> summarize_device(const profile& result);

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/analysis/detail/device_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
