#pragma once
/// \file
/// Chrome's trace format, which Perfetto and speedscope open.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <memory>
#include <string_view>

#include <brickprof/detail/any_source.hpp>
#include <brickprof/detail/linkage.hpp>
#include <brickprof/format/detail/output_ref.hpp>
#include <brickprof/format/escape.hpp>
#include <brickprof/format/fwd.hpp>
#include <brickprof/format/string_output.hpp>
#include <brickprof/tick_scale.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_API status write_chrome_trace(const any_source& from, output_ref out);

class chrome_stream {
 public:
  template <output Output>
  explicit chrome_stream(Output& out) : state_(open(output_ref::to(out))) {}

  template <source Source>
  status append(const Source& from) {
    return append_erased(erased_source<Source>{from});
  }

  BRICKPROF_DETAIL_API status finish();

 private:
  struct state;
  struct deleter {
    BRICKPROF_DETAIL_API void operator()(state* opened) const noexcept;
  };

  BRICKPROF_DETAIL_API static state* open(output_ref out);
  BRICKPROF_DETAIL_API status append_erased(const any_source& from);

  std::unique_ptr<state, deleter> state_;
};

}  // namespace detail

namespace format {

/// A source's events, to the nanosecond. It holds no copy of them.
struct chrome {
  static constexpr std::string_view suffix = ".trace.json";

  /// `stream trace{output};`, then `trace.append(source)` for each new batch of events, then
  /// `trace.finish()`; both return a `status`. The output must be open and outlive the stream. A file cut
  /// anywhere still opens.
  using stream = detail::chrome_stream;

  /// Fails with `errc::missing_data` if the source kept no events.
  template <source Source, output Output>
  status write(const Source& from, Output& out) const {
    return detail::write_chrome_trace(detail::erased_source<Source>{from}, detail::output_ref::to(out));
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#if !BRICKPROF_COMPILED
#include <brickprof/format/detail/chrome_inl.hpp>
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
