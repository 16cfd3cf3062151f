#pragma once
/// \file
/// What the target offers, and the attributes that shape the hot path.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

/// 1 where there are files, processes and POSIX threads; 0 on bare metal.
#if defined(__unix__) || defined(__APPLE__)
#define BRICKPROF_HAS_OS 1
#else
#define BRICKPROF_HAS_OS 0
#endif

/// \cond
#define BRICKPROF_DETAIL_INLINE [[gnu::always_inline]] inline
#define BRICKPROF_DETAIL_OUTLINE [[gnu::noinline]]
#define BRICKPROF_DETAIL_COLD [[gnu::noinline, gnu::cold]]
// In firmware, one function is far smaller than the many small ones that pass structs between them.
#if BRICKPROF_HAS_OS
#define BRICKPROF_DETAIL_SQUEEZE
#define BRICKPROF_DETAIL_FIRMWARE_OUTLINE
#else
#define BRICKPROF_DETAIL_SQUEEZE [[gnu::flatten]]
#define BRICKPROF_DETAIL_FIRMWARE_OUTLINE BRICKPROF_DETAIL_OUTLINE
#endif
/// \endcond

namespace brickprof::inline v1 {

/// `BRICKPROF_HAS_OS` for `if constexpr`.
inline constexpr bool has_os = BRICKPROF_HAS_OS != 0;

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
