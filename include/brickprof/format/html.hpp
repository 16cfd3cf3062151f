#pragma once
/// \file
/// The report as one web page.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <string_view>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/writer.hpp>

namespace brickprof::inline v1 {

namespace detail {

namespace report {
struct document;
}

BRICKPROF_DETAIL_API void write_html(writer& out, const profile& run, const analysis_options& options,
                                     std::size_t top);

/// The charts are drawn from the profile and its analysis, and all else is the report's.
BRICKPROF_DETAIL_API void write_html(writer& out, const report::document& report, const profile& run,
                                     const analysis& judged);

}  // namespace detail

namespace format {

/// One file that loads nothing: verdict, findings, sortable tables, a flame graph, histograms, step latency
/// and the roofline. It follows the reader's light or dark setting, and only sorting, filtering and zooming
/// need scripts.
struct html {
  static constexpr std::string_view suffix = ".html";

  analysis_options analysis = {};
  std::size_t top = 0;  ///< The most rows of each table, the heaviest; 0 for all, and 200 of the call tree.

  template <output Output>
  status write(const profile& result, Output& out) const {
    return detail::write_buffered(out,
                                  [&](detail::writer& to) { detail::write_html(to, result, analysis, top); });
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/html_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
