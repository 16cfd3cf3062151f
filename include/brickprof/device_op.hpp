#pragma once
/// \file
/// Work that runs on a device's stream rather than on a thread.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

#include <brickprof/vocabulary.hpp>
#include <brickprof/work.hpp>

namespace brickprof::inline v1 {

/// A numbered stream of a numbered device.
struct stream_id {
  amount device = {};  ///< Below 65,536.
  amount stream = {};
};

/// What a device did; made by `kernel`, `transfer` or `collective`.
struct device_op {
  event_kind kind;
  transfer_direction direction;
  std::uint16_t device;
  std::uint32_t stream;
  std::uint64_t bytes;

  constexpr device_op(event_kind what, transfer_direction way, amount size, stream_id where) noexcept
      : kind(what),
        direction(way),
        device(static_cast<std::uint16_t>(where.device.value)),
        stream(static_cast<std::uint32_t>(where.stream.value)),
        bytes(size.value) {}
};

[[nodiscard]] constexpr device_op kernel(stream_id where = {}) noexcept {
  return {event_kind::kernel, transfer_direction::unknown, {}, where};
}

[[nodiscard]] constexpr device_op transfer(transfer_direction direction, amount bytes,
                                           stream_id where = {}) noexcept {
  return {event_kind::transfer, direction, bytes, where};
}

[[nodiscard]] constexpr device_op collective(amount bytes, stream_id where = {}) noexcept {
  return {event_kind::collective, transfer_direction::unknown, bytes, where};
}

/// An operation that was launched and is not yet timed. Plain data that any thread may complete.
struct device_ticket {
  device_op op = kernel();
  std::uint64_t flow = 0;         ///< 0 if the launch was not recorded; completing it then does nothing.
  std::uint64_t launched_at = 0;  ///< In the host clock's ticks.
  std::uint32_t slot = 0;
  std::uint32_t epoch = 0;

  constexpr explicit operator bool() const noexcept { return flow != 0; }
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
