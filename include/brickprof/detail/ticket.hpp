#pragma once
// How the fast path knows, with one comparison, that its thread is ready to record.

#include <cstdint>

#include <brickprof/cell.hpp>
#include <brickprof/name.hpp>

namespace brickprof::inline v1::detail {

/// A profiler has a *token*: an even number that no other has had, and that changes whenever its threads
/// must catch up. A thread that has caught up keeps a copy. Odd numbers match no token.
struct ticket {
  static constexpr std::uint64_t invalid = 1;

  std::uint64_t timing;    ///< The token under which the thread times its scopes.
  std::uint64_t counting;  ///< The one under which it only counts them, in a step that is not sampled.
  void* context;
};

/// Never 0. Each library has a counter of its own, whose address keeps its tokens far from the others'.
inline std::uint64_t first_token() noexcept {
  static constinit cell<std::uint64_t, true> issued{};
  return mix(mix(0, reinterpret_cast<std::uintptr_t>(&issued)), issued.add_shared(1)) << 2U | 2U;
}

}  // namespace brickprof::inline v1::detail
