#pragma once
/// \file
/// The processor's own counter: the time-stamp counter on x86-64, `cntvct_el0` on aarch64.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <string_view>

#include <brickprof/cell.hpp>
#include <brickprof/kind.hpp>
#include <brickprof/policies/clock/steady.hpp>
#include <brickprof/work.hpp>

/// 1 where `clock::cycles` exists.
#if (defined(__x86_64__) || defined(__aarch64__)) && BRICKPROF_HAS_OS
#define BRICKPROF_HAS_CYCLES 1
#else
#define BRICKPROF_HAS_CYCLES 0
#endif

#if BRICKPROF_HAS_CYCLES
namespace brickprof::inline v1 {

namespace detail {

// Assembly rather than <x86intrin.h>, which takes longer to include than all of brickprof.
struct cpu_counter {
#ifdef __x86_64__
  BRICKPROF_DETAIL_INLINE static std::uint64_t read() noexcept {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (high << 32U) + low;
  }

  BRICKPROF_DETAIL_INLINE static void fence() noexcept { __asm__ volatile("lfence" ::: "memory"); }

  static bool is_invariant() noexcept {
    struct registers {
      std::uint32_t a, b, c, d;
    };
    const auto cpuid = [](std::uint32_t leaf) {
      registers out{};
      __asm__ volatile("cpuid" : "=a"(out.a), "=b"(out.b), "=c"(out.c), "=d"(out.d) : "a"(leaf), "c"(0));
      return out;
    };
    constexpr std::uint32_t power_management = 0x80000007;
    return cpuid(0x80000000).a >= power_management && (cpuid(power_management).d & (1U << 8U)) != 0;
  }
#else
  BRICKPROF_DETAIL_INLINE static std::uint64_t read() noexcept {
    std::uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
  }

  BRICKPROF_DETAIL_INLINE static void fence() noexcept { __asm__ volatile("isb" ::: "memory"); }

  // The architecture fixes its rate.
  static bool is_invariant() noexcept { return true; }
#endif
};

template <class Counter>
concept hardware_counter = requires {
  { Counter::read() } -> std::same_as<std::uint64_t>;
  Counter::fence();
  { Counter::is_invariant() } -> std::same_as<bool>;
};

/// A counter whose rate is measured against the steady clock, from the first scope to the first time that
/// the rate is needed. It then stays fixed, so that every report of a run converts ticks alike.
template <hardware_counter Counter, bool Fenced>
class calibrated_clock {
 public:
  using policy_kind = kind::clock;
  using rehearsal = calibrated_clock;
  static constexpr std::string_view name = Fenced ? "cycles_fenced" : "cycles";

  BRICKPROF_DETAIL_INLINE static std::uint64_t now() noexcept {
    if constexpr (Fenced) Counter::fence();
    const std::uint64_t ticks = Counter::read();
    if constexpr (Fenced) Counter::fence();
    return ticks;
  }

  void start() noexcept {
    std::uint8_t expected = unset;
    if (!stage_.replace(expected, setting)) return;
    first_ = read_both();
    stage_.store(set);
  }

  /// The first call waits out what is left of half a millisecond since the first scope.
  std::uint64_t ticks_per_second() noexcept {
    const std::uint64_t known = frequency_.load();
    return known != 0 ? known : calibrate();
  }

  static std::int64_t unix_time_ns() noexcept { return clock::steady::unix_time_ns(); }

  static std::string_view warning() noexcept {
    if (Counter::is_invariant()) return {};
    return "The cycle counter is not invariant, so times may drift with the processor's speed; use "
           "clock::steady.";
  }

 private:
  enum : std::uint8_t { unset, setting, set };
  static constexpr std::uint64_t shortest_window_ns = 500'000;

  struct reading {
    std::uint64_t ticks, ns;
  };

  // The tightest of several tries, so that an interrupt between the two clocks does not count.
  static reading read_both() noexcept {
    reading best{};
    std::uint64_t tightest = UINT64_MAX;
    for (int tries = 0; tries < 8; ++tries) {
      const std::uint64_t before = calibrated_clock<Counter, true>::now();
      const std::uint64_t ns = clock::steady::now();
      const std::uint64_t gap = calibrated_clock<Counter, true>::now() - before;
      if (gap < tightest) {
        tightest = gap;
        best = {before + gap / 2, ns};
      }
    }
    return best;
  }

  BRICKPROF_DETAIL_COLD std::uint64_t calibrate() noexcept {
    const reading from = stage_.load() == set ? first_ : read_both();
    reading to = read_both();
    while (to.ns - from.ns < shortest_window_ns) to = read_both();
    const amount measured{static_cast<double>(to.ticks - from.ticks) * 1e9 /
                          static_cast<double>(to.ns - from.ns)};
    std::uint64_t earlier = 0;
    return frequency_.replace(earlier, measured.value) ? measured.value : earlier;
  }

  cell<std::uint64_t, true> frequency_{};
  cell<std::uint8_t, true> stage_{};
  reading first_{};
};

}  // namespace detail

namespace clock {

/// The cheapest clock. The processor may move work of a few nanoseconds across a reading.
using cycles = detail::calibrated_clock<detail::cpu_counter, false>;

/// `cycles`, with earlier instructions finished before a reading and later ones not begun.
using cycles_fenced = detail::calibrated_clock<detail::cpu_counter, true>;

}  // namespace clock
}  // namespace brickprof::inline v1
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
