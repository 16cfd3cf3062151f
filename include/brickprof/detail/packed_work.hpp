#pragma once
// Declared work as an event's fields.

#include <cstdint>

#include <brickprof/sample.hpp>

namespace brickprof::inline v1::detail {

/// Two of a work's four numbers share a field: any in its bits, and a small one in the low bits of its key.
/// One that is too large for that takes a field of its own.
struct packed_work {
  static constexpr std::uint32_t small_limit = 1U << 30U;

  // The top bits of the keys.
  static constexpr std::uint32_t flops_and_elements = 2 * small_limit;
  static constexpr std::uint32_t bytes_in_and_out = 3 * small_limit;
  static constexpr std::uint32_t large_elements = small_limit;
  static constexpr std::uint32_t large_bytes_out = small_limit + 1;

  static constexpr bool is_key(std::uint32_t key) noexcept { return key >= small_limit; }

  static constexpr void unpack(const field& from, work& to) noexcept {
    if (from.key >= bytes_in_and_out) {
      to.bytes_in = from.bits;
      to.bytes_out.value += from.key % small_limit;
    } else if (from.key >= flops_and_elements) {
      to.flops = from.bits;
      to.elements.value += from.key % small_limit;
    } else {
      (from.key == large_elements ? to.elements : to.bytes_out).value += from.bits;
    }
  }
};

}  // namespace brickprof::inline v1::detail
