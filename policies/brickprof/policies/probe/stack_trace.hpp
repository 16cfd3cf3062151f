#pragma once
/// \file
/// Who made each brick's slowest call.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstddef>
#include <cstdint>

#include <brickprof/kind.hpp>
#include <brickprof/probe_rows.hpp>

#if BRICKPROF_HAS_OS
#include <unwind.h>
#endif

namespace brickprof::inline v1::probe {

/// Keeps up to `Depth` return addresses, the profiler's own among them, from where each brick's slowest call
/// ended. A snapshot turns them into names.
///
/// Only a call that sets a new record unwinds. That takes microseconds, which fall to the enclosing brick,
/// and may take the dynamic loader's lock.
template <std::size_t Depth>
  requires(Depth > 0)
struct basic_stack_trace {
  using policy_kind = kind::probe;
  using family = stack_row;
  using rehearsal = basic_stack_trace;
  static constexpr bool ignores_work = true;

  template <std::invocable<unavailable_row> Give>
  static void report([[maybe_unused]] Give&& give) {
    if constexpr (!has_os) give(unavailable_row{"stack traces", "bare metal has no unwinder or symbols"});
  }

  template <configuration Config>
  class shard {
    struct stack {
      std::uint64_t depth;
      std::uint64_t addresses[Depth];
    };

   public:
    BRICKPROF_DETAIL_INLINE void record(const sample& call) noexcept {
      if (call.duration >= to_beat_[call.slot] && call.kind != event_kind::step) [[unlikely]] {
        to_beat_[call.slot] = call.duration + 1;
        capture(call.slot);
      }
    }

    void clear() noexcept {
      for (std::uint64_t& duration : to_beat_) duration = 0;
      for (auto& each : stacks_) each.clear();
    }

    template <std::invocable<stack_row> Give>
    void report(Give&& give) const {
      for (std::uint32_t slot = 0; slot < Config::slot_count; ++slot) {
        if (const auto kept = stacks_[slot].read(); kept && kept->depth > 0)
          give(stack_row{slot, kept->addresses, static_cast<std::size_t>(kept->depth)});
      }
    }

   private:
    // This is the call that Boost.Stacktrace makes, whose headers are too heavy for instrumented files.
    BRICKPROF_DETAIL_COLD void capture([[maybe_unused]] std::uint32_t slot) noexcept {
#if BRICKPROF_HAS_OS
      stack taken{};
      _Unwind_Backtrace(
          [](_Unwind_Context* caller, void* erased) -> _Unwind_Reason_Code {
            stack& to = *static_cast<stack*>(erased);
            const std::uint64_t address = _Unwind_GetIP(caller);
            if (address != 0) to.addresses[to.depth++] = address;
            return address == 0 || to.depth == Depth ? _URC_END_OF_STACK : _URC_NO_REASON;
          },
          &taken);
      stacks_[slot].update([&](stack& kept) { kept = taken; });
#endif
    }

    std::uint64_t to_beat_[Config::slot_count];
    published<stack, Config::concurrent> stacks_[Config::slot_count];
  };
};

using stack_trace = basic_stack_trace<32>;

}  // namespace brickprof::inline v1::probe

#endif
#include <brickprof/detail/epilogue.hpp>
