#pragma once
/// \file
/// What follows from the layouts of a brick's operands.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/collect/collector.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/probe_rows.hpp>

namespace brickprof::inline v1 {

/// \cond
BRICKPROF_DETAIL_API void collect(collector& rows, const shape_row& row);
/// \endcond

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/collect/detail/shapes_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
