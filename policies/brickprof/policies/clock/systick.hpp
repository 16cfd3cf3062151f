#pragma once
/// \file
/// The SysTick timer of any Cortex-M, shared with the RTOS or the HAL that owns it.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <brickprof/detail/hardware.hpp>
#include <brickprof/kind.hpp>

namespace brickprof::inline v1 {

namespace detail {

struct systick_registers {
  struct block {
    std::uint32_t before[5], reload, value, between[826], interrupt_state;
  };

  BRICKPROF_DETAIL_INLINE static volatile block& all() noexcept {
    return *reinterpret_cast<volatile block*>(0xE000E000);
  }
};

/// `Registers::all()` gives `reload`, `value` and `interrupt_state`.
template <class Registers, auto TickCount, auto Frequency, tick_type Tick>
class basic_systick {
  static constexpr std::size_t count_size = sizeof(decltype(value_from<TickCount>()));
  static_assert(count_size >= 2, "brickprof: systick needs a tick count of 16 bits or more");
  using count_type = std::conditional_t<count_size == 2, std::uint16_t, std::uint32_t>;

 public:
  using policy_kind = kind::clock;
  static constexpr std::string_view name = "systick";

  BRICKPROF_DETAIL_INLINE Tick now() noexcept {
    // In this order, no interrupt can come between the reads and go unseen.
    auto& timer = Registers::all();
    const std::uint32_t left = timer.value;
    if ((timer.interrupt_state & tick_pending) == 0) {
      const count_type counted = counted_;
      const std::uint32_t left_before = left_;
      if (count() == counted && left <= left_before) [[likely]] {
        left_ = left;
        return end_ - left;
      }
    }
    return in_new_period();
  }

  static std::uint64_t ticks_per_second() noexcept {
    return static_cast<std::uint64_t>(value_from<Frequency>());
  }

 private:
  static constexpr std::uint32_t tick_pending = 1U << 26U;
  static constexpr count_type longest_lag = count_size > 2 ? 1U << 16U : 1U << 8U;

  BRICKPROF_DETAIL_INLINE static count_type count() noexcept {
    return static_cast<count_type>(value_from<TickCount>());
  }

  BRICKPROF_DETAIL_COLD Tick in_new_period() noexcept {
    auto& timer = Registers::all();
    count_type wraps = 0;
    std::uint32_t left = 0;
    do {
      wraps = counted_ = count();
      left = timer.value;
      if ((timer.interrupt_state & tick_pending) != 0) {
        ++wraps;
        left = timer.value;  // The first reading may be from before the wrap.
      }
    } while (counted_ != count());

    // The interrupt comes at 0, a tick before the reload.
    auto ahead = static_cast<count_type>(wraps + (left != 0 ? 1U : 0U) - periods_);
    // The count lags in the tick's own handler, and while a scheduler is suspended. Time must not go back.
    if (periods_ != 0 && static_cast<count_type>(0U - ahead) <= longest_lag) ahead = left > left_ ? 1 : 0;
    periods_ += ahead;
    end_ = periods_ * (timer.reload + 1);
    left_ = left;
    return end_ - left;
  }

  // As of the last reading.
  count_type counted_ = 0;
  std::uint32_t left_ = 0;
  Tick end_ = 0;      // The time at which its period ends.
  Tick periods_ = 0;  // Up to then.
};

}  // namespace detail

namespace clock {

/// The owner's count of SysTick interrupts, refined by the timer's value. It writes no register, and is
/// right while the interrupt is pending but masked. It needs privileged mode and a fixed reload value.
///
/// \tparam TickCount A pointer to the count, such as `&uwTick`, or a function that returns it and that a
///   handler may call. The count has 16 bits or more, and grows by one with each interrupt.
/// \tparam Frequency The timer's own rate, usually the core's; otherwise as for `counter`.
/// \tparam Tick As for `counter`.
template <auto TickCount, auto Frequency, detail::tick_type Tick = detail::native_tick>
  requires detail::live_integer<TickCount> && detail::integer_source<Frequency>
struct systick : detail::basic_systick<detail::systick_registers, TickCount, Frequency, Tick> {};

}  // namespace clock
}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
