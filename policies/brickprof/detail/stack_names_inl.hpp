#pragma once

#include <brickprof/detail/frame_names.hpp>
#include <brickprof/detail/stack_names.hpp>

namespace brickprof::inline v1::detail {

BRICKPROF_DETAIL_API void collect_stack(collector& rows, const stack_row& row) { name_frames(rows, row); }

}  // namespace brickprof::inline v1::detail
