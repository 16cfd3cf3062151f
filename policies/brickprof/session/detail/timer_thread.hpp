#pragma once

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include <brickprof/uncounted.hpp>

namespace brickprof::inline v1::detail {

/// Runs a task again and again. Not a `std::thread`, which throws when the system has none to give.
class timer_thread {
 public:
  /// Returns how long to wait before the next call, or nothing to end the thread.
  using task = std::function<std::optional<std::chrono::nanoseconds>()>;

  timer_thread() = default;
  timer_thread(const timer_thread&) = delete;
  timer_thread& operator=(const timer_thread&) = delete;
  ~timer_thread() { stop(); }

  [[nodiscard]] bool start(task repeated) {
    task_ = std::move(repeated);
    stopping_ = false;
    // The program's signal handlers must not run on a thread that it knows nothing of.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    started_ = pthread_create(&thread_, nullptr, &timer_thread::run, this) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started_;
  }

  void stop() {
    if (!std::exchange(started_, false)) return;
    {
      const std::lock_guard held{mutex_};
      stopping_ = true;
    }
    wake_.notify_one();
    pthread_join(thread_, nullptr);
  }

 private:
  static void* run(void* object) {
    constexpr std::chrono::nanoseconds longest = std::chrono::hours{1};  // A deadline must not overflow.
    const uncounted_allocations own;
    auto& self = *static_cast<timer_thread*>(object);
    while (const auto pause = self.task_()) {
      std::unique_lock held{self.mutex_};
      if (self.wake_.wait_for(held, std::min(*pause, longest), [&] { return self.stopping_; })) break;
    }
    return nullptr;
  }

  task task_;
  std::mutex mutex_;
  std::condition_variable wake_;
  pthread_t thread_{};
  bool started_ = false;
  bool stopping_ = false;
};

}  // namespace brickprof::inline v1::detail
