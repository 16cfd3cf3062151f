#pragma once
/// \file
/// The sink for the text report.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>

#include <brickprof/policies/sink/basic_sink.hpp>

namespace brickprof::inline v1::sink {

/// Writes `format::text`: the full report under `report.hpp`, and under `flush.hpp` alone a table that needs
/// no heap and no floating point.
template <output Output = standard_error>
class text : public judging_sink<Output> {
 public:
  /// As `format::text::top`.
  constexpr void set_top(std::size_t rows) noexcept { top_ = rows == 0 ? ~std::size_t{0} : rows; }

  /// As `format::text::full`.
  constexpr void set_full(bool full = true) noexcept { full_ = full; }

  template <source Source>
  status write(const Source& from) {
    static_assert(detail::defined_for<format::text, Source>,
                  "brickprof: sink::text needs #include <brickprof/format/text.hpp> where flush() is called");
    if constexpr (detail::defined_for<format::text, Source>) {
      detail::deferred<format::text, Source> chosen{.analysis = this->analysis, .full = full_};
      if (top_ != 0) chosen.top = top_;
      return write_document(chosen, from, this->output);
    } else {
      return status{errc::unknown_format};
    }
  }

 private:
  std::size_t top_ = 0;  // 0 leaves the format's default: a profiler starts as zero bytes.
  bool full_ = false;
};

}  // namespace brickprof::inline v1::sink

#endif
#include <brickprof/detail/epilogue.hpp>
