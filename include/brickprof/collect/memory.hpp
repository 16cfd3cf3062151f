#pragma once
/// \file
/// Collects what `probe::allocations` reports.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/collect/collector.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/probe_rows.hpp>
#include <brickprof/vocabulary/columns.hpp>

namespace brickprof::inline v1 {

/// \cond
BRICKPROF_DETAIL_API void collect(collector& rows, const memory_flow_row& row);

BRICKPROF_DETAIL_API void collect(collector& rows, const memory_snapshot_row& row);

BRICKPROF_DETAIL_API void collect(collector& rows, const memory_level_row& row);
/// \endcond

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/collect/detail/memory_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
