#pragma once
/// \file
/// TensorBoard's event file.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string_view>

#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/fwd.hpp>
#include <brickprof/format/string_output.hpp>
#include <brickprof/profile/summary.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_API void write_tensorboard(writer& out, const profile& result);

}  // namespace detail

namespace format {

/// Latency and throughput of each step on the timeline, and the bricks' times and histograms at the last
/// step.
struct tensorboard {
  static constexpr std::string_view suffix = ".tfevents";

  /// Fails with `errc::missing_data` if the clock never advanced.
  template <output Output>
  status write(const profile& from, Output& out) const {
    if (from.clock_stopped)
      return status{errc::missing_data, {"the clock never advanced: there is nothing to plot"}};
    return detail::write_buffered(out, [&](detail::writer& to) { detail::write_tensorboard(to, from); });
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/tensorboard_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
