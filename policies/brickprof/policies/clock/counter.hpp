#pragma once
/// \file
/// Any free-running hardware timer as a clock.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <string_view>
#include <type_traits>

#include <brickprof/cell.hpp>
#include <brickprof/detail/hardware.hpp>
#include <brickprof/kind.hpp>

namespace brickprof::inline v1::clock {

/// Which way a timer runs.
enum class counts : std::uint8_t { up, down };

/// A timer that runs through all 2^`Bits` values and wraps.
///
/// A scope may outlast any number of wraps if the clock is read between each two: by any scope, or by
/// `now()` on the profiler from a periodic interrupt. It may not outlast 2^32 ticks unless `Tick` has 64
/// bits.
///
/// \tparam Read A function that returns the timer's value, or a pointer to a variable that holds it.
/// \tparam Frequency Ticks per second: a number, or a pointer or a function that is read at each report.
/// \tparam Tick By default 32 bits on bare metal, unless the timer has more, and 64 elsewhere.
template <auto Read, unsigned Bits, auto Frequency, counts Direction = counts::up,
          detail::tick_type Tick = std::conditional_t<(Bits > 32), std::uint64_t, detail::native_tick>>
  requires detail::live_integer<Read> && detail::integer_source<Frequency>
class counter {
  static_assert(Bits > 0 && Bits <= 8 * sizeof(decltype(detail::value_from<Read>())),
                "brickprof: counter<Read, Bits, ...> needs from 1 to as many Bits as Read returns");

 public:
  using policy_kind = kind::clock;
  static constexpr std::string_view name = "counter";

  BRICKPROF_DETAIL_INLINE Tick now() noexcept {
    if constexpr (is_wide) {
      return reading();
    } else {
      if constexpr (has_os) return sum_.modify([](Tick last) { return advanced(last); });
      const Tick sum = advanced(sum_.peek());
      sum_.store(sum);
      return sum;
    }
  }

  static std::uint64_t ticks_per_second() noexcept {
    return static_cast<std::uint64_t>(detail::value_from<Frequency>());
  }

 private:
  static constexpr bool is_wide = Bits >= 8 * sizeof(Tick);
  struct stateless {};

  BRICKPROF_DETAIL_INLINE static Tick reading() noexcept {
    const auto raw = static_cast<Tick>(detail::value_from<Read>());
    return Direction == counts::up ? raw : ~raw;
  }

  // The timer is read after the sum, so that no thread can see a sum from its future.
  BRICKPROF_DETAIL_INLINE static Tick advanced(Tick last) noexcept {
    return last + ((reading() - last) & ((Tick{1} << Bits) - 1));
  }

  [[no_unique_address]] std::conditional_t<is_wide, stateless, cell<Tick, has_os>> sum_{};
};

}  // namespace brickprof::inline v1::clock

#endif
#include <brickprof/detail/epilogue.hpp>
