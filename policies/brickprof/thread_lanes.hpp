#pragma once
/// \file
/// Memory for each thread of a process, for threading policies to build on.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <brickprof/platform.hpp>

#if BRICKPROF_HAS_OS
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

#include <brickprof/cell.hpp>
#include <brickprof/detail/thread_leases.hpp>

namespace brickprof::inline v1 {

/// One `Lane` for each thread that asks, kept after the thread has ended.
///
/// The lanes of up to 16 ended threads (fewer if they are large) stay theirs. Beyond that, a new thread
/// takes one over and calls its `hand_over()`, so memory follows the most threads alive at once.
/// A constant-initialised object never frees, and so works before `main` and after it.
template <std::default_initializable Lane>
class thread_lanes {
 public:
  constexpr thread_lanes() noexcept : frees_(!__builtin_is_constant_evaluated()) {}
  thread_lanes(const thread_lanes&) = delete;
  thread_lanes& operator=(const thread_lanes&) = delete;

  ~thread_lanes() {
    if (!frees_) return;
    for (detail::lane_header* lane = newest_.load(); lane != nullptr;) {
      detail::lane_header* const older = lane->older;
      lane->owner.store(nullptr);
      static_cast<Lane*>(lane->content)->~Lane();
      std::free(lane->content);
      lane->drop_reference();
      lane = older;
    }
  }

  /// The calling thread's lane, or null if there is no memory for one.
  BRICKPROF_DETAIL_INLINE Lane* mine() noexcept {
    const detail::lease* const latest = detail::thread_leases;
    if (latest != nullptr && latest->lane->owner.peek() == this) [[likely]] {
      if (latest->content == nullptr) __builtin_unreachable();
      return static_cast<Lane*>(latest->content);
    }
    return find_mine();
  }

  /// Any thread may call it at any time. In a forked child it leaves out the parent's lanes.
  template <std::invocable<Lane&> Visit>
  void for_each(Visit&& visit) {
    const pid_t process = process_.load();
    for (detail::lane_header* lane = newest_.load(); lane != nullptr; lane = lane->older) {
      if (lane->process == process) visit(*static_cast<Lane*>(lane->content));
    }
  }

  /// Calls `adopt` once in each forked child, before any call of this function returns there.
  template <std::invocable Adopt>
  void on_fork(Adopt adopt) noexcept {
    const pid_t self = getpid();
    for (pid_t known = process_.load(); known != self; known = process_.load()) {
      if (known == -self) {
        sched_yield();  // Another thread is adopting.
      } else if (process_.replace(known, -self)) {
        if (known != 0) adopt();
        process_.store(self);
      }
    }
  }

 private:
  static constexpr std::size_t kept_bytes = std::size_t{64} << 20U;
  static constexpr std::size_t kept_lanes = kept_bytes / sizeof(Lane) < 16 ? kept_bytes / sizeof(Lane) : 16;

  BRICKPROF_DETAIL_COLD Lane* find_mine() noexcept {
    if (void* const content = detail::find_lease(this)) return static_cast<Lane*>(content);
    // Making a lane may allocate, and the program's allocator may itself be profiled.
    if (detail::is_leasing) return nullptr;
    detail::is_leasing = true;
    detail::lane_header* lane = detail::share_own_lane(newest_.load());
    if (lane == nullptr) lane = take_over();
    if (lane == nullptr) lane = create();
    const bool leased = lane != nullptr && detail::add_lease(*lane);
    detail::is_leasing = false;
    return leased ? static_cast<Lane*>(lane->content) : nullptr;
  }

  detail::lane_header* take_over() noexcept {
    detail::lane_header* const lane = detail::claim_idle_lane(newest_.load(), kept_lanes);
    if (lane != nullptr) static_cast<Lane*>(lane->content)->hand_over();
    return lane;
  }

  // Not operator new, so that the allocations probe does not count the profiler. Constructing the lane
  // touches every page, so no scope takes a page fault later.
  BRICKPROF_DETAIL_COLD detail::lane_header* create() noexcept {
    constexpr std::size_t alignment = alignof(Lane) > 128 ? alignof(Lane) : 128;
    void* const content =
        std::aligned_alloc(alignment, (sizeof(Lane) + alignment - 1) / alignment * alignment);
    detail::lane_header* const lane = content != nullptr ? detail::lane_header::make(this, content) : nullptr;
    if (lane == nullptr) {
      std::free(content);
      return nullptr;
    }
    ::new (content) Lane{};
    lane->older = newest_.load();
    while (!newest_.replace(lane->older, lane)) {
    }
    return lane;
  }

  cell<detail::lane_header*, true> newest_{};
  cell<pid_t, true> process_{};  // Negative while a child adopts.
  bool frees_;
};

}  // namespace brickprof::inline v1
#endif

#endif
#include <brickprof/detail/epilogue.hpp>
