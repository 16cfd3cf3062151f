#pragma once
/// \file
/// The report of a profile and its analysis.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>

#include <brickprof/analysis/result.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/profile/profile.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1::detail::report {

/// How much a format has room for. A limit of 0 is none. What a limit cuts is counted.
struct limits {
  std::size_t rows = 0;
  std::size_t call_tree_rows = 0;
  std::size_t findings = 0;
  std::size_t stack_frames = 0;
  bool is_wide = false;  ///< Adds the columns, the tables and the highlights that a terminal does without.
  bool is_full = true;   ///< If not, it has only the steps, one table of bricks and what the user measured.
};

/// Only what was measured gets a section.
[[nodiscard]] BRICKPROF_DETAIL_API document of_profile(const profile& run, const analysis& judged,
                                                       const limits& most);

}  // namespace brickprof::inline v1::detail::report

#if !BRICKPROF_COMPILED
#include <brickprof/report/detail/of_profile_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
