#pragma once
// Turns the addresses that `probe::stack_trace` kept into text, when a snapshot is taken.

#include <brickprof/collect/collector.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/probe_rows.hpp>

namespace brickprof::inline v1 {

BRICKPROF_DETAIL_API void collect(collector& rows, const stack_row& row);

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/detail/stack_names_inl.hpp>
#endif
