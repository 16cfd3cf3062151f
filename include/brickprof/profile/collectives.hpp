#pragma once
/// \file
/// Which names are those of collectives, for the readers, the verdict and the ranks alike.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string_view>

#include <brickprof/detail/linkage.hpp>

namespace brickprof::inline v1 {

/// Whether a kernel, an op or a call of this name exchanges data between devices or ranks: "AllReduce",
/// "gloo:broadcast", "ncclDevKernel_SendRecv", "MPI_Bcast". It goes by whole words, in any case and with any
/// separators, so "small_reduce" is none. Nor is a plain "barrier" or "broadcast".
[[nodiscard]] BRICKPROF_DETAIL_API bool is_collective(std::string_view name);

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/profile/detail/collectives_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
