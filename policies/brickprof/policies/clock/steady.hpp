#pragma once
/// \file
/// The standard library's monotonic clock.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <string_view>

#include <brickprof/detail/chrono.hpp>
#include <brickprof/kind.hpp>
#include <brickprof/tick_scale.hpp>

namespace brickprof::inline v1::clock {

/// `std::chrono::steady_clock`: right on any machine, and slower to read than `cycles`.
struct steady {
  using policy_kind = kind::clock;
  using rehearsal = steady;
  static constexpr std::string_view name = "steady";

  static std::uint64_t now() noexcept {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count());
  }

  static constexpr std::uint64_t ticks_per_second() noexcept { return nanoseconds_per_second; }

  static std::int64_t unix_time_ns() noexcept {
    return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
  }
};

}  // namespace brickprof::inline v1::clock

#endif
#include <brickprof/detail/epilogue.hpp>
