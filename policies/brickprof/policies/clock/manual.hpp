#pragma once
/// \file
/// A clock for tests.

#include <brickprof/detail/prologue.hpp>
#if BRICKPROF_DETAIL_CXX20

#include <cstdint>
#include <string_view>

#include <brickprof/cell.hpp>
#include <brickprof/kind.hpp>
#include <brickprof/tick_scale.hpp>
#include <brickprof/work.hpp>

/// The clock policies.
namespace brickprof::inline v1::clock {

/// Nanoseconds that pass only when told to: `prof.get<bp::clock::manual>().advance(5us)`. Any thread may
/// move it, and all see the same time.
class manual {
 public:
  using policy_kind = kind::clock;
  static constexpr std::string_view name = "manual";

  [[nodiscard]] std::uint64_t now() const noexcept { return now_.peek(); }
  static constexpr std::uint64_t ticks_per_second() noexcept { return nanoseconds_per_second; }

  void advance(time_span length) noexcept { advance(amount{length.ns}); }
  void advance(amount nanoseconds) noexcept {
    now_.modify([&](std::uint64_t time) { return time + nanoseconds.value; });
  }

  /// It may be set back.
  void set(time_span time) noexcept { now_.store(time.ns); }
  void set(amount nanoseconds) noexcept { now_.store(nanoseconds.value); }

 private:
  cell<std::uint64_t, has_os> now_{};
};

}  // namespace brickprof::inline v1::clock

#endif
#include <brickprof/detail/epilogue.hpp>
