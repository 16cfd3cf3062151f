#pragma once
/// \file
/// The sink for statistics as JSON.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::json`.
template <output Output = standard_error>
struct json : judging_sink<Output> {
  template <source Source>
  status write(const Source& from) {
    static_assert(detail::is_profile<Source>,
                  "brickprof: sink::json needs #include <brickprof/report.hpp> where flush() is called");
    static_assert(!detail::is_profile<Source> || detail::defined_for<format::json, Source>,
                  "brickprof: sink::json needs #include <brickprof/format/json.hpp> where flush() is called");
    return this->template write_judged<format::json>(from);
  }
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
