#pragma once
/// \file
/// The sink for a report as one web page.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::html`.
template <output Output = file<"brickprof.html">>
struct html : judging_sink<Output> {
  template <source Source>
  status write(const Source& from) {
    static_assert(detail::is_profile<Source>,
                  "brickprof: sink::html needs #include <brickprof/report.hpp> where flush() is called");
    static_assert(!detail::is_profile<Source> || detail::defined_for<format::html, Source>,
                  "brickprof: sink::html needs #include <brickprof/format/html.hpp> where flush() is called");
    return this->template write_judged<format::html>(from);
  }
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
