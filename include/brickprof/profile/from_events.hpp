#pragma once
/// \file
/// Derives a profile's statistics from its timeline. It needs no JSON library.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string_view>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/order.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

/// Spans of this category repeat or sum up other events. They stay on the timeline and are never counted.
inline constexpr std::string_view annotation_category = "(annotation)";

/// Replaces the bricks, steps, per-thread tables, metrics and call tree with those of `result.timeline`,
/// and widens the profile's stretch to hold it. Threads keep their names.
///
/// Events may come in any order, but of two scopes with equal times the first is the parent. A span counts
/// towards its brick's total and has no self time.
BRICKPROF_DETAIL_API void derive_from_events(profile& result);

}  // namespace brickprof::inline v1

// After the declaration, since the body of `operator-` calls it.
#include <brickprof/profile/combine.hpp>

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/from_events_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
