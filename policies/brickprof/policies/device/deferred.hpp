#pragma once
/// \file
/// The policy that times a device's operations without stopping it.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <thread>

#include <brickprof/detail/pending_operations.hpp>
#include <brickprof/detail/per_process.hpp>
#include <brickprof/device_scope.hpp>
#include <brickprof/device_timer.hpp>

/// The device policies.
namespace brickprof::inline v1::device {

/// When finished operations are recorded. A snapshot records them too, and a flush waits for the rest.
enum class resolve : std::uint8_t {
  at_once,   ///< Each scope waits for its operation, which keeps the device from running ahead.
  at_step,   ///< Each step takes those that have finished, and waits for none.
  at_flush,  ///< Not before that, or before `Pending` of them are waiting.
};

/// Keeps each operation's own start and end until it is resolved, and maps them to the host's clock.
///
/// An operation that finds `Pending` others unfinished is dropped and counted. One that the timer cannot
/// time is counted, and the first reason is reported as unavailable. Each `device_scope` takes a mutex and
/// makes system calls, and the first allocates. A forked child leaves its parent's operations alone.
template <device_timer Timer, resolve When = resolve::at_step, std::size_t Pending = 4096>
  requires(Pending > 0)
class deferred {
 public:
  using policy_kind = kind::device;
  using family = kind::device;
  using queue = typename Timer::queue;
  using marks = typename Timer::marks;

  /// A constant-initialised object never frees, and so works before `main` and after it.
  constexpr deferred() noexcept : frees_(!__builtin_is_constant_evaluated()) {}
  deferred(const deferred&) = delete;
  deferred& operator=(const deferred&) = delete;
  constexpr ~deferred() {
    if (frees_) pending_.destroy();
  }

  /// How long a flush or an `at_once` scope waits for a device before it goes on; at first 10 s.
  void set_patience(time_span longest) noexcept {
    patience_.store(std::clamp<std::uint64_t>(longest.ns, 1, INT64_MAX));
  }

  /// \cond
  using operation = detail::device_operation<Timer>;

  bool begin(queue on, operation& op) noexcept {
    store* const all = pending_.get([](store&, const store*) {});
    return all != nullptr && all->begin(on, op);
  }

  template <profiler_like Profiler>
  void end(Profiler& profiler, queue on, operation& op) noexcept {
    if (store* const all = pending_.find()) all->end(profiler, on, op);
  }

  template <profiler_like Profiler>
  void on_launched([[maybe_unused]] Profiler& profiler, [[maybe_unused]] const operation& op) noexcept {
    if constexpr (When == resolve::at_once) {
      if (op.number != 0) wait(profiler, op.number, op.number);
    }
  }

  template <profiler_like Profiler>
  void on_step([[maybe_unused]] Profiler& profiler) noexcept {
    if constexpr (When != resolve::at_flush) on_snapshot(profiler);
  }

  template <profiler_like Profiler>
  void on_snapshot(Profiler& profiler) noexcept {
    if (store* const all = pending_.find()) all->resolve(profiler);
  }

  /// Operations that other threads launch meanwhile are not waited for, nor those that a flush gave up on.
  template <profiler_like Profiler>
  void on_flush(Profiler& profiler) noexcept {
    store* const all = pending_.find();
    if (all == nullptr) return;
    const std::uint64_t last = all->latest();
    wait(profiler, all->waited_for.load() + 1, last);
    all->waited_for.store(last);
  }

  void on_reset() noexcept {
    if (store* const all = pending_.find()) all->clear();
  }

  template <detail::row_taker Give>
  void report(Give&& give) const {
    if (store* const all = pending_.find()) all->report(give);
  }
  /// \endcond

 private:
  struct store : detail::pending_operations<Timer, Pending> {
    store() noexcept {}  // Not an aggregate: `Pending` operations are too many to initialise in line.
    cell<std::uint64_t, true> waited_for{};
  };

  // By asking rather than by the API's own wait, which has no deadline.
  template <profiler_like Profiler>
  void wait(Profiler& profiler, std::uint64_t first, std::uint64_t last) noexcept {
    using namespace std::chrono_literals;
    const std::chrono::nanoseconds patience = patience_.load() != 0 ? patience_.load() * 1ns : 10s;
    const auto began = std::chrono::steady_clock::now();
    for (store& all = *pending_.find(); !all.resolve(profiler, first, last);) {
      const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - began;
      if (waited >= patience) return;
      if (waited < 1ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 10ms));
      }
    }
  }

  detail::per_process<store> pending_;
  cell<std::uint64_t, true> patience_{};
  bool frees_;
};

}  // namespace brickprof::inline v1::device

#endif
#include <brickprof/detail/epilogue.hpp>
