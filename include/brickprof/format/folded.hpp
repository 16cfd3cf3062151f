#pragma once
/// \file
/// Folded stacks, which flame graph tools and speedscope read.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string_view>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/fwd.hpp>
#include <brickprof/format/string_output.hpp>
#include <brickprof/profile/from_events.hpp>
#include <brickprof/profile/profile.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_API void write_folded(writer& out, const profile& result);

}  // namespace detail

namespace format {

/// One line for each call path, with its self time in nanoseconds over all threads. Paths come from the call
/// tree; without one, from the events that were kept; without those, each brick stands alone. A name
/// that ends in a space and a number gets a "_" after it, or flamegraph.pl would take that for a count.
struct folded {
  static constexpr std::string_view suffix = ".folded";

  template <output Output>
  status write(const profile& from, Output& out) const {
    return detail::write_buffered(out, [&](detail::writer& to) { detail::write_folded(to, from); });
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/folded_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
