#pragma once
/// \file
/// The sink for Perfetto's own trace format.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::perfetto` straight from event storage. Flushing needs protozero.
template <output Output = file<"brickprof.pftrace">>
struct perfetto : basic_sink<Output> {
  static constexpr bool needs_events = true;
  static constexpr bool reads_live = true;

  template <source Source>
  status write(const Source& from) {
    static_assert(
        detail::defined_for<format::perfetto, Source>,
        "brickprof: sink::perfetto needs #include <brickprof/format/perfetto.hpp> where flush() is called");
    return this->template write_as<format::perfetto>(from);
  }
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
