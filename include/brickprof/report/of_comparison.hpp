#pragma once
/// \file
/// The reports of a regression check and of a comparison of ranks.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/analysis/ranks.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/report/model.hpp>

namespace brickprof::inline v1 {

namespace detail::report {

/// `most_rows` limits each table, and 0 is no limit. Slower rows are always all shown.
[[nodiscard]] BRICKPROF_DETAIL_API document of_comparison(const comparison& result, std::size_t most_rows);

[[nodiscard]] BRICKPROF_DETAIL_API document of_comparison(const rank_comparison& result);

}  // namespace detail::report

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/report/detail/of_comparison_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
