#pragma once
/// \file
/// Ticks to nanoseconds and back, in integers.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

namespace brickprof::inline v1 {

inline constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;

/// Converts at a fixed frequency of up to 18 GHz. Results are rounded to nearest and never decrease as
/// the argument grows, so converted intervals still nest. An unknown frequency (0) gives 0.
class tick_scale {
 public:
  constexpr explicit tick_scale(std::uint64_t ticks_per_second) noexcept : frequency_(ticks_per_second) {}

  [[nodiscard]] constexpr std::uint64_t ticks_per_second() const noexcept { return frequency_; }

  [[nodiscard]] constexpr std::uint64_t to_ns(std::uint64_t ticks) const noexcept {
#ifdef __SIZEOF_INT128__
    return ticks * whole_ + static_cast<std::uint64_t>((wide{ticks} * fraction_ + (wide{1} << 63U)) >> 64U);
#else
    return rescale(ticks, frequency_, nanoseconds_per_second);
#endif
  }

  [[nodiscard]] constexpr std::uint64_t to_ticks(std::uint64_t nanoseconds) const noexcept {
    return rescale(nanoseconds, nanoseconds_per_second, frequency_);
  }

 private:
  static constexpr std::uint64_t rescale(std::uint64_t value, std::uint64_t from, std::uint64_t to) noexcept {
    return from == 0 ? 0 : value / from * to + (value % from * to + from / 2) / from;
  }

  std::uint64_t frequency_;
#ifdef __SIZEOF_INT128__
  // A trace converts two times for each event; a 64.64 fixed-point product spares it the divisions.
  __extension__ using wide = unsigned __int128;
  std::uint64_t whole_ = frequency_ == 0 ? 0 : nanoseconds_per_second / frequency_;
  std::uint64_t fraction_ =
      frequency_ == 0
          ? 0
          : static_cast<std::uint64_t>((wide{nanoseconds_per_second % frequency_} << 64U) / frequency_);
#endif
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
