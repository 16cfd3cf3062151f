#pragma once
/// \file
/// The profiles of a distributed run: as one profile, and which rank the others wait for.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <brickprof/analysis/device.hpp>
#include <brickprof/analysis/options.hpp>
#include <brickprof/analysis/result.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1 {

/// Times are the device's where every rank has one, and otherwise the self times of `share_basis`.
struct rank_stats {
  /// The number after "rank" in the profile's process names or name, if all have one and they differ.
  /// Otherwise the profile's place in the list.
  std::uint32_t rank = 0;
  std::string name = {};
  std::uint64_t work_ns = 0;
  std::uint64_t communication_ns = 0;                    ///< Waiting for other ranks included.
  std::optional<std::uint64_t> start_ns = std::nullopt;  ///< After the first rank, by the wall clock.
};

struct rank_comparison {
  std::vector<rank_stats> ranks;         ///< In the order given.
  std::optional<std::size_t> straggler;  ///< An index into `ranks`. Empty if they are even.
  std::string evidence;                  ///< Sentences with the measured numbers.
};

/// Names the rank that the others wait for: the one that spends least time in collectives or, where those
/// are even or absent, the one that works longest. A gap under `options.warning_saving` is not reported.
/// The profiles should cover the same steps. Events are not needed.
[[nodiscard]] BRICKPROF_DETAIL_API rank_comparison compare_ranks(std::span<const profile> ranks,
                                                                 const analysis_options& options = {});

/// One profile in which each rank has its own processes ("rank 3") and threads, and events lie where the
/// wall clock puts them. Ranks on different hosts are only as well aligned as those hosts' clocks.
/// A rank without events, among others that have them, gets a warning.
[[nodiscard]] BRICKPROF_DETAIL_API profile merge_ranks(std::vector<profile> ranks);

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/analysis/detail/ranks_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
