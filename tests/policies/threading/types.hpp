#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "core/common.hpp"

namespace core_test {

using shared =
    manual_profiler<bp::storage::histogram, bp::storage::call_tree, bp::storage::by_tag<"phase", "layer">,
                    bp::storage::ring<256>, bp::threading::locked<std::mutex>>;

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool sanitized = true;
#elif defined(__has_feature)
inline constexpr bool sanitized = __has_feature(thread_sanitizer) || __has_feature(address_sanitizer);
#else
inline constexpr bool sanitized = false;
#endif

/// Threads that call `body(number)` over and over until they are destroyed.
class crowd {
 public:
  template <std::invocable<std::size_t> Body>
  crowd(std::size_t size, Body body) {
    for (std::size_t number = 0; number < size; ++number) {
      threads_.emplace_back([this, body, number] {
        body(number);
        ++started_;
        while (!stop_) body(number);
      });
    }
    while (started_ < size) std::this_thread::yield();
  }

  ~crowd() {
    stop_ = true;
    for (std::thread& each : threads_) each.join();
  }

 private:
  std::atomic<bool> stop_ = false;
  std::atomic<std::size_t> started_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace core_test
