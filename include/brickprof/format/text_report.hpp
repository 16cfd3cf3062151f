#pragma once
/// \file
/// Lets `format::text` write the report of a `profile`.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/string_output.hpp>
#include <brickprof/format/text.hpp>
#include <brickprof/profile/memory.hpp>  // Unused here: programs rely on this header for it.

namespace brickprof::inline v1::detail {

namespace report {
struct document;
}

/// `format::text` knows by this class that the header was included.
class text_report {
 public:
  BRICKPROF_DETAIL_API static void write(writer& out, const profile& result, const format::text& options);

  /// `bricks` are those that the report's sentences may name.
  BRICKPROF_DETAIL_API static void write(writer& out, const report::document& report, std::size_t width,
                                         const brick_table& bricks);
};

}  // namespace brickprof::inline v1::detail

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/text_report_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
