#pragma once
/// \file
/// The report for a terminal. Firmware may include this header: the full report is in text_report.hpp.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <brickprof/format/detail/text_summary.hpp>
#include <brickprof/format/fwd.hpp>

namespace brickprof::inline v1 {

namespace detail {
class text_report;
}

namespace format {

/// A `profile` gives the report, in at most `width` columns whatever the names. Any other source gives one
/// table and the losses in 100 columns, with no heap and no floating point.
struct text {
  static constexpr std::string_view suffix = ".txt";

  std::size_t top = 40;                        ///< The most rows of each table, the heaviest; 0 for all.
  const analysis_options* analysis = nullptr;  ///< Behind the report's findings; null for the defaults.
  bool full = false;          ///< Every table of a profile's report, not only the steps and the bricks.
  std::uint16_t width = 100;  ///< The columns that a profile's report may fill: 50 if less, and 100 if 0.

  template <source Source, output Output>
  status write(const Source& from, Output& out) const {
    return detail::write_buffered(out, [&](detail::writer& to) { write_to(to, from); });
  }

 private:
  template <source Source>
  void write_to(detail::writer& to, const Source& from) const {
    if constexpr (!detail::is_profile<Source>) {
      detail::text_summary{to, from.info()}.write(from, top);
    } else if constexpr (detail::defined_for<detail::text_report, Source>) {
      detail::deferred<detail::text_report, Source>::write(to, from, *this);
    } else {
      static_assert(
          !detail::is_profile<Source>,
          "brickprof: format::text needs #include <brickprof/format/text_report.hpp> for a profile");
    }
  }
};

}  // namespace format

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
