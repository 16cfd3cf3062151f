#pragma once
/// \file
/// Interrupt masks of a Cortex-M, for `threading::locked` and `threading::per_context`. They need
/// privileged mode. On another CPU they can be named, as in a profiler that is compiled out, but do not link.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

#include <brickprof/platform.hpp>

/// What is particular to Arm's microcontrollers.
namespace brickprof::inline v1::cortex_m {

/// Masks all interrupts but NMI and HardFault, whose handlers must not record. Every Cortex-M has it.
struct primask {
  static std::uint32_t mask() noexcept;
  static void restore(std::uint32_t before) noexcept;
};

/// Masks interrupts whose priority byte is `Level` or more, on a Cortex-M3 or later. More urgent ones are
/// never delayed, and must not record.
template <std::uint8_t Level>
  requires(Level > 0)
struct basepri {
  static std::uint32_t mask() noexcept;
  static void restore(std::uint32_t before) noexcept;
};

/// \cond
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
BRICKPROF_DETAIL_INLINE std::uint32_t primask::mask() noexcept {
  std::uint32_t before;
  __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(before) : : "memory");
  return before;
}

BRICKPROF_DETAIL_INLINE void primask::restore(std::uint32_t before) noexcept {
  __asm__ volatile("msr primask, %0" : : "r"(before) : "memory");
}

template <std::uint8_t Level>
  requires(Level > 0)
BRICKPROF_DETAIL_INLINE std::uint32_t basepri<Level>::mask() noexcept {
  static_assert(Level == 0 || __ARM_ARCH_ISA_THUMB >= 2, "brickprof: this core has no BASEPRI; use primask");
  std::uint32_t before;
  __asm__ volatile("mrs %0, basepri\n msr basepri_max, %1\n isb" : "=&r"(before) : "r"(+Level) : "memory");
  return before;
}

template <std::uint8_t Level>
  requires(Level > 0)
BRICKPROF_DETAIL_INLINE void basepri<Level>::restore(std::uint32_t before) noexcept {
  __asm__ volatile("msr basepri, %0" : : "r"(before) : "memory");
}
#endif
/// \endcond

}  // namespace brickprof::inline v1::cortex_m

#endif
#include <brickprof/detail/epilogue.hpp>
