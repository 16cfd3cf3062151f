#pragma once
/// \file
/// Lets `format::csv` write every statistic of a `profile`.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/csv.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1::detail {

struct csv_report {
  writer& out;
  const profile& result;

  BRICKPROF_DETAIL_API void write() const;
};

}  // namespace brickprof::inline v1::detail

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/csv_report_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
