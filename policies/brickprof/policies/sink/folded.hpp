#pragma once
/// \file
/// The sink for folded stacks, which flame graph tools read.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::folded`. Stacks come from `storage::call_tree`, or else from the events.
template <output Output = file<"brickprof.folded">>
struct folded : basic_sink<Output> {
  static constexpr bool wants_events = true;

  template <source Source>
  status write(const Source& from) {
    static_assert(detail::is_profile<Source>,
                  "brickprof: sink::folded needs #include <brickprof/report.hpp> where flush() is called");
    static_assert(
        !detail::is_profile<Source> || detail::defined_for<format::folded, Source>,
        "brickprof: sink::folded needs #include <brickprof/format/folded.hpp> where flush() is called");
    return this->template write_as<format::folded>(from);
  }
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
