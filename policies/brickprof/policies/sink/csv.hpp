#pragma once
/// \file
/// The sink for statistics as CSV.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::csv`. Under `flush.hpp` alone it needs no heap and no floating point.
template <output Output = standard_error>
struct csv : basic_sink<Output> {
  template <source Source>
  status write(const Source& from) {
    static_assert(detail::defined_for<format::csv, Source>,
                  "brickprof: sink::csv needs #include <brickprof/format/csv.hpp> where flush() is called");
    return this->template write_as<format::csv>(from);
  }
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
