#pragma once
/// \file
/// The layout of a tensor, as a note on a scope.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include <brickprof/work.hpp>

namespace brickprof::inline v1 {

/// Extents or strides, outermost first: a braced list, an array or a container of any integers.
struct dimensions {
  static constexpr std::size_t max_rank = 8;

  /// Lets a braced list mix integer types without a warning.
  struct entry {
    std::int64_t value;
    template <std::integral Integer>
    constexpr entry(Integer number) noexcept : value(static_cast<std::int64_t>(number)) {}
  };

  std::size_t rank = 0;  ///< May be above `max_rank`; the rest is then not kept.
  std::int64_t at[max_rank]{};

  constexpr dimensions(std::initializer_list<entry> list) noexcept { take(list); }

  template <class Range>
    requires requires(const Range& range) { entry{*range.begin()}; }
  constexpr dimensions(const Range& range) noexcept {
    take(range);
  }

  template <std::integral Integer, std::size_t Rank>
  constexpr dimensions(const Integer (&array)[Rank]) noexcept {
    take(array);
  }

 private:
  template <class Range>
  constexpr void take(const Range& range) noexcept {
    for (const entry each : range) {
      if (rank < max_rank) at[rank] = each.value;
      ++rank;
    }
  }
};

/// One operand, for `probe::shapes`: `BRICKPROF_ANNOTATE(op, bp::shape({rows, columns}, sizeof(float)))`.
struct shape {
  dimensions extents;
  dimensions strides;  ///< In elements. 0 is a broadcast.
  std::uint64_t element_bytes;

  constexpr shape(const dimensions& sizes, const dimensions& steps, amount bytes_each) noexcept
      : extents(sizes), strides(steps), element_bytes(bytes_each.value) {}

  /// Dense, and row-major.
  constexpr shape(const dimensions& sizes, amount bytes_each) noexcept : shape(sizes, sizes, bytes_each) {
    std::uint64_t step = 1;
    for (std::size_t at = sizes.rank <= dimensions::max_rank ? sizes.rank : 0; at-- > 0;) {
      strides.at[at] = static_cast<std::int64_t>(step);
      step *= static_cast<std::uint64_t>(sizes.at[at]);
    }
  }
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
