#pragma once
// Turns the addresses that `probe::stack_trace` kept into text, when a snapshot is taken.

#include <brickprof/collect/collector.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/probe_rows.hpp>

namespace brickprof::inline v1::detail {
BRICKPROF_DETAIL_API void collect_stack(collector& rows, const stack_row& row);
}  // namespace brickprof::inline v1::detail

// The library cannot know which back end a program has chosen for Boost.Stacktrace.
#if defined(BOOST_STACKTRACE_USE_BACKTRACE) || defined(BOOST_STACKTRACE_USE_ADDR2LINE) || \
    defined(BOOST_STACKTRACE_LINK)
#include <brickprof/detail/frame_names.hpp>

namespace brickprof::inline v1 {
inline void collect(collector& rows, const stack_row& row) { detail::name_frames(rows, row); }
}  // namespace brickprof::inline v1
#else
namespace brickprof::inline v1 {
inline void collect(collector& rows, const stack_row& row) { detail::collect_stack(rows, row); }
}  // namespace brickprof::inline v1
#endif

#if !BRICKPROF_COMPILED
#include <brickprof/detail/stack_names_inl.hpp>
#endif
