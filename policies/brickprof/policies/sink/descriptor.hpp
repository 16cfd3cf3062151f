#pragma once
/// \file
/// Writing to a file descriptor without harming the process.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cerrno>
#include <cstddef>
#include <string_view>

#include <brickprof/status.hpp>

#if BRICKPROF_HAS_OS
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#endif

namespace brickprof::inline v1::detail {

inline constexpr int standard_output_descriptor = 1;
inline constexpr int standard_error_descriptor = 2;

#if BRICKPROF_HAS_OS

/// "cannot write run.json: No space left on device".
inline status system_failure(errc code, std::string_view what, int error) noexcept {
  return status{code,
                {code == errc::open_failed ? "cannot open " : "cannot write ", what, ": ",
                 std::strerror(error)}};  // NOLINT(concurrency-mt-unsafe): constant text for known codes
}

/// Holds back, on this thread alone, the signals with which a failed write would end the process.
class write_signal_guard {
 public:
  write_signal_guard() noexcept {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &old_mask_);
    sigpending(&pending_before_);
  }

  write_signal_guard(const write_signal_guard&) = delete;
  write_signal_guard& operator=(const write_signal_guard&) = delete;

  ~write_signal_guard() {
    sigset_t pending;
    sigpending(&pending);
    for (int number : {SIGPIPE, SIGXFSZ}) {
      if (sigismember(&pending, number) != 1 || sigismember(&pending_before_, number) == 1) continue;
      sigset_t ours;
      sigemptyset(&ours);
      sigaddset(&ours, number);
      sigwait(&ours, &number);
    }
    pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
  }

 private:
  sigset_t old_mask_{};
  sigset_t pending_before_{};
};

/// Writes every byte. What the program has printed to the same standard stream comes first.
inline status write_descriptor(int descriptor, std::string_view bytes, std::string_view name) noexcept {
  const write_signal_guard guard;
  if (descriptor == STDOUT_FILENO) std::fflush(stdout);
  if (descriptor == STDERR_FILENO) std::fflush(stderr);
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (written < 0 && errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (written == 0 || errno != EINTR) {
      return system_failure(errc::write_failed, name, written == 0 ? EIO : errno);
    }
  }
  return {};
}

#else

/// The C library's `write`, under a name of our own. <unistd.h> would take `sleep`, `alarm` and many other
/// names from the firmware.
int c_library_write(int descriptor, const void* bytes, std::size_t size) noexcept __asm__("write");

/// Goes straight to the C library's `write`: its streams would pull in `malloc`.
inline status write_descriptor(int descriptor, std::string_view bytes, std::string_view /*name*/) noexcept {
  while (!bytes.empty()) {
    const auto written = c_library_write(descriptor, bytes.data(), bytes.size());
    if (written <= 0) return status{errc::write_failed};
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return {};
}

#endif

}  // namespace brickprof::inline v1::detail

#endif
#include <brickprof/detail/epilogue.hpp>
