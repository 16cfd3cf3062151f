#pragma once
/// \file
/// The sink for a Chrome trace.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::chrome` straight from event storage, with no copy of the events.
template <output Output = file<"brickprof.trace.json">>
struct chrome : basic_sink<Output> {
  static constexpr bool needs_events = true;
  static constexpr bool reads_live = true;

  template <source Source>
  status write(const Source& from) {
    static_assert(
        detail::defined_for<format::chrome, Source>,
        "brickprof: sink::chrome needs #include <brickprof/format/chrome.hpp> where flush() is called");
    return this->template write_as<format::chrome>(from);
  }
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
