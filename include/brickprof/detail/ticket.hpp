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

/// A profiler's token. It is 0, which no ticket holds, until the first is granted.
template <bool Concurrent>
class ticket_token {
 public:
  [[nodiscard]] BRICKPROF_DETAIL_INLINE std::uint64_t peek() const noexcept { return value_.peek(); }

  /// Read it before whatever a ticket will vouch for.
  std::uint64_t present() noexcept {
    std::uint64_t seen = value_.load();
    if (seen != 0) [[likely]] {
      return seen;
    }
    const std::uint64_t first = first_token();
    return value_.replace(seen, first) ? first : seen;
  }

  /// Makes every ticket invalid, and returns the new token.
  BRICKPROF_DETAIL_INLINE std::uint64_t advance() noexcept {
    present();
    return value_.add_shared(2);
  }

  /// Unlike `advance` it issues no first token: the library that calls may be unloaded, and its counter start
  /// again.
  void revoke() noexcept {
    if (value_.add_shared(0) != 0) value_.add_shared(2);
  }

 private:
  cell<std::uint64_t, Concurrent> value_;
};

}  // namespace brickprof::inline v1::detail
