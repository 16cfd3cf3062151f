#pragma once
/// \file
/// A run-time name that has been looked up once.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

namespace brickprof::inline v1 {

/// What `basic_profiler::resolve` returns. It is trivially copyable, refers to no text of the caller's, and
/// is good on any thread for as long as its profiler lives. One that is empty, or another profiler's, is
/// charged to `(unlisted)`.
struct resolved_name {
  /// \cond
  const void* owner = nullptr;
  std::uint32_t number = 0;  // A listed brick's slot, or the first dynamic slot plus its place in the table.
  /// \endcond
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
