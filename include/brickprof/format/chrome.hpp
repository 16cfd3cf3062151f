#pragma once
/// \file
/// Chrome's trace format, which Perfetto and speedscope open.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <string_view>

#include <brickprof/format/detail/chrome_encoder.hpp>
#include <brickprof/format/detail/trace_stream.hpp>
#include <brickprof/format/fwd.hpp>

namespace brickprof::inline v1::format {

/// A source's events, to the nanosecond. It holds no copy of them.
struct chrome {
  static constexpr std::string_view suffix = ".trace.json";

  /// `stream trace{output};`, then `trace.append(source)` for each new batch of events, then
  /// `trace.finish()`; both return a `status`. The output must be open and outlive the stream. A file cut
  /// anywhere still opens.
  using stream = detail::trace_stream<detail::chrome_encoder>;

  /// Fails with `errc::missing_data` if the source kept no events.
  template <source Source, output Output>
  status write(const Source& from, Output& out) const {
    return detail::write_trace<detail::chrome_encoder>(from, out, detail::chrome_shape::object);
  }
};

}  // namespace brickprof::inline v1::format

#endif
#include <brickprof/detail/epilogue.hpp>
