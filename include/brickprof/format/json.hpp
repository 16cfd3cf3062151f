#pragma once
/// \file
/// A profile's statistics and their analysis as JSON: everything but the events.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string_view>

#include <brickprof/analysis/analyze.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/fwd.hpp>
#include <brickprof/format/writer.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_API void write_json(writer& out, const profile& result, const analysis_options& options);

}  // namespace detail

/// `load` reads it back as the same profile, less its events. docs/json.md lists the fields.
struct format::json {
  static constexpr std::string_view suffix = ".json";

  analysis_options options = {};  ///< For the verdict and the findings.

  template <output Output>
  status write(const profile& result, Output& out) const {
    return detail::write_buffered(out, [&](detail::writer& to) { detail::write_json(to, result, options); });
  }
};

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/json_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
