#pragma once
// The scopes whose cost is counted and timed, with their limits.

#include <span>
#include <string_view>

namespace bench {

struct row {
  std::string_view name;
  int instructions;  ///< At most, with g++ 12 at -O2. 0 for no limit, as below.
  double alone;      ///< Times the floor, at most, with the core to itself.
  double shared;     ///< The same while the core's other hardware thread is busy.
  void (*run)(long loops);
};

/// The first is the empty loop, and the second the floor: two bare readings of the clock.
std::span<const row> rows();

}  // namespace bench
