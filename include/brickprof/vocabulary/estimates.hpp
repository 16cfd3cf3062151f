#pragma once
/// \file
/// The rows of a profiler that times only some of its steps. Times are in the clock's ticks.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

namespace brickprof::inline v1 {

/// What adds up over calls, as real numbers so that it can be scaled.
struct call_sums {
  double calls, sum, total, self, elements, bytes_in, bytes_out, flops;

  /// These sums, and `factor` times the others.
  [[nodiscard]] constexpr call_sums plus(const call_sums& other, double factor = 1) const noexcept {
    return {calls + factor * other.calls,         sum + factor * other.sum,
            total + factor * other.total,         self + factor * other.self,
            elements + factor * other.elements,   bytes_in + factor * other.bytes_in,
            bytes_out + factor * other.bytes_out, flops + factor * other.flops};
  }
};

/// The calls of a brick that were not timed.
struct estimate_row {
  std::uint32_t slot = 0;
  std::uint64_t calls = 0;
  bool exact_calls = true;        ///< False if they were not even seen, as by the ggml adapter.
  std::uint64_t unestimated = 0;  ///< Those of `calls` for which `sums` has nothing yet.
  call_sums sums = {};
  double variance = 0;  ///< Of `sums.total`.
};

/// One shard's steps.
struct sampling_row {
  std::uint64_t period = 0;
  std::uint64_t timed = 0;
  std::uint64_t untimed = 0;
  std::uint64_t unmatched = 0;  ///< The untimed ones whose latency is unlike that of any timed step.
  std::uint64_t unmatched_ticks = 0;
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
