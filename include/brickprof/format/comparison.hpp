#pragma once
/// \file
/// The result of a regression check, for a terminal and for a pull request, and that of comparing ranks.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>

#include <brickprof/analysis/comparison.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/report/of_comparison.hpp>
#include <brickprof/vocabulary.hpp>

namespace brickprof::inline v1 {

namespace detail {

/// Names come last, so that a long one moves no other column.
BRICKPROF_DETAIL_API void write_comparison(writer& out, const report::document& report, bool markdown);

}  // namespace detail

namespace format {

/// Writes a `comparison`, not a profile.
struct diff {
  bool markdown = false;  ///< GitHub's, with tables. Otherwise plain text.
  std::size_t top = 20;   ///< Rows in each table; 0 for all. Slower rows are always all shown.

  template <output Output>
  status write(const comparison& result, Output& out) const {
    return detail::write_buffered(out, [&](detail::writer& to) {
      detail::write_comparison(to, detail::report::of_comparison(result, top), markdown);
    });
  }
};

/// Writes a `rank_comparison` as text: a line for each rank, and which of them the others wait for.
struct rank_table {
  template <output Output>
  status write(const rank_comparison& result, Output& out) const {
    return detail::write_buffered(out, [&](detail::writer& to) {
      detail::write_comparison(to, detail::report::of_comparison(result), /*markdown=*/false);
    });
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/comparison_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
