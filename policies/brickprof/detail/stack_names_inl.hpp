#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <brickprof/detail/frame_names.hpp>
#include <brickprof/detail/stack_names.hpp>
#include <brickprof/platform.hpp>

namespace brickprof::inline v1 {

#if BRICKPROF_HAS_OS
BRICKPROF_DETAIL_API void collect(collector& rows, const stack_row& row) {
  std::vector<std::string>& stack = rows.brick(row.slot).slowest_stack;
  for (std::size_t at = 0; at < row.depth; ++at) {
    // A return address is that of the instruction after the call, which may be another function's.
    const auto& name =
        rows.scratch<detail::frame_names>().of(static_cast<std::uintptr_t>(row.return_addresses[at] - 1));
    if (stack.empty() && name.is_profilers) continue;
    if (stack.empty() && !name.is_function) {
      rows(unavailable_row{
          "function names in stacks",
          "the program has no symbols; give the offsets to addr2line with an unstripped copy"});
    }
    stack.push_back(name.text);
  }
}
#else
BRICKPROF_DETAIL_API void collect(collector& /*rows*/, const stack_row& /*row*/) {}
#endif

}  // namespace brickprof::inline v1
