#pragma once
/// \file
/// Enough of a 128-bit integer to sum squared durations exactly, on any processor.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

#include <brickprof/platform.hpp>

namespace brickprof::inline v1 {

/// Unsigned, and wraps.
struct uint128 {
  std::uint64_t low, high;

  BRICKPROF_DETAIL_INLINE static constexpr uint128 product(std::uint64_t a, std::uint64_t b) noexcept {
#ifdef __SIZEOF_INT128__
    return {a * b, static_cast<std::uint64_t>(__uint128_t{a} * b >> 64U)};
#else
    if ((a | b) >> 32U == 0) [[likely]] {
      return {a * b, 0};
    }
    const std::uint64_t lows = (a & UINT32_MAX) * (b & UINT32_MAX);
    const std::uint64_t across = (a >> 32U) * (b & UINT32_MAX) + (lows >> 32U);
    const std::uint64_t middle = (a & UINT32_MAX) * (b >> 32U) + (across & UINT32_MAX);
    return {a * b, (a >> 32U) * (b >> 32U) + (across >> 32U) + (middle >> 32U)};
#endif
  }

  BRICKPROF_DETAIL_INLINE constexpr uint128 operator+(uint128 other) const noexcept {
    return {low + other.low, high + other.high + (low + other.low < low ? 1 : 0)};
  }

  constexpr uint128 operator-(uint128 other) const noexcept {
    return {low - other.low, high - other.high - (low < other.low ? 1 : 0)};
  }

  constexpr explicit operator double() const noexcept {
    return static_cast<double>(high) * 0x1p64 + static_cast<double>(low);
  }
};

/// The squared distances from `base` of `count` values, given their sum and the sum of their squares.
constexpr uint128 squares_about(std::uint64_t base, std::uint64_t count, std::uint64_t sum,
                                uint128 squares) noexcept {
  const uint128 square = uint128::product(base, base);
  const uint128 across = uint128::product(base, sum);
  return squares + uint128::product(square.low, count) + uint128{0, square.high * count} - across - across;
}

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
