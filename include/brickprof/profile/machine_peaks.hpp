#pragma once
/// \file
/// What a machine can do, for the roofline.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>

namespace brickprof::inline v1 {

/// A peak of 0 is not known, and either kind works without the other.
///
/// Give the first two alone to judge every brick by them, on a device too. `measure_peaks` fills all five;
/// those are a host's peaks, and a brick is then judged by as many threads as ran it.
struct machine_peaks {
  double gigaflops_per_second = 0;  ///< Of one thread, since a brick's time is summed over its threads.
  double gigabytes_per_second = 0;
  std::uint32_t threads = 0;  ///< How many threads reach the next two together.
  double all_gigaflops_per_second = 0;
  double all_gigabytes_per_second = 0;

  [[nodiscard]] constexpr bool is_known() const noexcept {
    return gigaflops_per_second > 0 || gigabytes_per_second > 0;
  }
};

}  // namespace brickprof::inline v1

#endif
#include <brickprof/detail/epilogue.hpp>
