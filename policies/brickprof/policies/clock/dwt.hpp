#pragma once
/// \file
/// The cycle counter of a Cortex-M3 or later.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <string_view>

#include <brickprof/policies/clock/counter.hpp>

namespace brickprof::inline v1 {

namespace detail {

BRICKPROF_DETAIL_INLINE std::uint32_t dwt_cycles() noexcept { return register_at(0xE0001004); }

}  // namespace detail

namespace clock {

/// `DWT->CYCCNT`, which the first scope starts and never resets. It stops while the core sleeps. Where there
/// is none, as under QEMU, reports say that the clock never advanced. The parameters are those of `counter`.
template <auto Frequency, detail::tick_type Tick = detail::native_tick>
  requires detail::integer_source<Frequency>
struct dwt : counter<detail::dwt_cycles, 32, Frequency, counts::up, Tick> {
  static constexpr std::string_view name = "dwt";

  static void start() noexcept {
#if defined(__ARM_ARCH_6M__) || defined(__ARM_ARCH_8M_BASE__)
    static_assert(sizeof(Tick) == 0, "brickprof: this core has no cycle counter; use clock::systick");
#endif
    volatile std::uint32_t& debug_control = detail::register_at(0xE000EDFC);
    volatile std::uint32_t& control = detail::register_at(0xE0001000);
    debug_control = debug_control | 1U << 24U;     // DEMCR.TRCENA
    detail::register_at(0xE0001FB0) = 0xC5ACCE55;  // Unlocks it on a Cortex-M7.
    control = control | 1U;                        // CYCCNTENA
  }
};

}  // namespace clock
}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
