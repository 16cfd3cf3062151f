#pragma once
// A device that runs on a manual clock, so that every time is exact.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string_view>

#include <brickprof/device_timer.hpp>
#include <brickprof/policies/clock/manual.hpp>

namespace simulated {

namespace bp = brickprof;

/// Runs its operations in order. Its members are on the host's clock.
struct stream {
  bp::clock::manual* host;
  std::uint64_t offset = 0;    // What the device's clock is ahead.
  std::uint64_t per_poll = 0;  // The time that passes when the host asks in vain.
  bool refuses = false;
  bool faults = false;
  bp::device_times last = {};
  std::atomic<int> held = 0;  // Marks not yet released.

  void enqueue(std::uint64_t ns) {
    const std::uint64_t start = std::max(host->now(), last.end_ns);
    last = {host->now(), start, start + ns};
  }
};

struct timer {
  static constexpr std::string_view name = "simulated time";
  using queue = stream*;
  struct marks {
    stream* on;
    bp::device_times times;
    std::uint64_t offset;
  };

  static bp::status begin(queue on, marks& op) noexcept {
    op.on = on;
    ++on->held;
    return on->refuses ? bp::status{bp::errc::unavailable, {"no driver"}} : bp::status{};
  }

  static bp::status end(queue on, marks& op) noexcept {
    op = {on, on->last, on->offset};
    return {};
  }

  static bool finished(const marks& op) noexcept {
    if (op.on->host->now() >= op.times.end_ns) return true;
    op.on->host->advance(op.on->per_poll);
    return false;
  }

  static bp::status read(const marks& op, bp::device_times& times) noexcept {
    times = {op.times.queued_ns + op.offset, op.times.start_ns + op.offset, op.times.end_ns + op.offset};
    return op.on->faults ? bp::status{bp::errc::unavailable, {"the device is lost"}} : bp::status{};
  }

  static void release(marks& op) noexcept { --op.on->held; }
};

}  // namespace simulated
